package dev.openrec.stream.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.serving.HBaseEntityRow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What an incoming mutation met: the version that was winning until now. */
public record PreviousWinner(MutationVersion version, WinnerProvenance provenance) {
    public boolean isRepeatedBy(MutationVersion incoming) {
        return version.equals(incoming);
    }

    /** Whether this very message has been taken from a history file before. */
    public static boolean isInHistory(@Nullable PreviousWinner previous, MutationVersion incoming) {
        return previous != null && previous.isRepeatedBy(incoming) && previous.provenance.fromFile();
    }

    /** What a message does to HBase, given the row that it would leave as the winner. */
    public static void emitRowChanges(
            @Nullable PreviousWinner previous,
            MutationVersion incoming,
            HBaseEntityRow row,
            Consumer<HBaseEntityRow> rows) {
        String winnersKey = previous == null ? row.key() : requireNonNullElse(previous.provenance.rowKey(), row.key());
        boolean loses = previous != null && previous.version.supersedes(incoming);
        if (!loses) {
            rows.accept(row);
        }
        if (!winnersKey.equals(row.key())) {
            rows.accept(HBaseEntityRow.removed(row.type(), loses ? row.key() : winnersKey));
        }
    }
}
