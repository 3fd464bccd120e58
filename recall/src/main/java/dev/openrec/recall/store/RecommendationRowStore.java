package dev.openrec.recall.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The HBase table of users' recommendations. After any failure, the caller must use a new instance. */
public interface RecommendationRowStore extends AutoCloseable {
    /** {@code json} is null to delete the user's row. */
    record UserRow(String userId, byte @Nullable [] json) {}

    void createIfMissing();

    /** Overwrites or deletes each row, unless the stored row has a later revision. A failure may leave some written. */
    void write(List<UserRow> rows, long revision);

    @Override
    void close();
}
