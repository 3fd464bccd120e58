package dev.openrec.recall.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table of users' recommendations. After any failure, a new instance is needed. */
public interface RecommendationTable extends AutoCloseable {
    /** {@code json} is null for a user who has none. */
    record UserRow(String userId, byte @Nullable [] json) {}

    void createIfMissing();

    /** Overwrites or removes each row, unless it has a later revision. After a failure, any of them may have been written. */
    void write(List<UserRow> rows, long revision);

    @Override
    void close();
}
