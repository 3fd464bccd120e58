package dev.openrec.stream.records;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Version;
import dev.openrec.core.serving.EntityRow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an incoming mutation met: the version that was winning until now. */
public record Met(Version version, Standing standing) {
    public boolean isRepeatedBy(Version incoming) {
        return version.equals(incoming);
    }

    /** Whether this very message has been taken from a history file before. */
    public static boolean isInHistory(@Nullable Met met, Version incoming) {
        return met != null && met.isRepeatedBy(incoming) && met.standing.fromFile();
    }

    /** What a message does to HBase, given the row that it would leave as the winner. */
    public static void changeRows(@Nullable Met met, Version incoming, EntityRow row, Consumer<EntityRow> rows) {
        String winnersKey = met == null ? row.key() : requireNonNullElse(met.standing.rowKey(), row.key());
        boolean loses = met != null && met.version.supersedes(incoming);
        if (!loses) {
            rows.accept(row);
        }
        if (!winnersKey.equals(row.key())) {
            rows.accept(EntityRow.removed(row.type(), loses ? row.key() : winnersKey));
        }
    }
}
