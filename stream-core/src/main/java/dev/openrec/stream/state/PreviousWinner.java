package dev.openrec.stream.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.serving.HBaseEntityRow;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The winner that the ledger held for an identity when another mutation arrived. */
public record PreviousWinner(MutationVersion version, WinnerProvenance provenance) {
    public boolean isRepeatedBy(MutationVersion incoming) {
        return version.equals(incoming);
    }

    /** Whether the incoming message was already read from a history file, and so need not be appended again. */
    public static boolean isInHistory(@Nullable PreviousWinner previous, MutationVersion incoming) {
        return previous != null
                && previous.isRepeatedBy(incoming)
                && previous.provenance.source() == WinnerProvenance.Source.HISTORY;
    }

    /**
     * Emits the HBase changes for a message: its row if it wins, and a removal of the loser's row if the two rows have
     * different keys.
     */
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
