package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import org.jspecify.annotations.Nullable;

/**
 * Records where an identity's winner came from.
 *
 * @param fromFile whether the winner was read from a history file, not from Kafka
 * @param rowKey the winner's HBase row key; null without HBase, or if the identity determines the key
 */
public record WinnerProvenance(boolean fromFile, @Nullable String rowKey) {
    public static WinnerProvenance of(Message winner, boolean fromFile, boolean withRows) {
        return new WinnerProvenance(
                fromFile,
                !withRows || HBaseEntityRow.hasOneKey(winner.mutation()) ? null : HBaseEntityRow.keyOf(winner));
    }

    static WinnerProvenance read(ByteReader in) {
        return new WinnerProvenance(in.flag(), in.textOrNull());
    }

    ByteWriter write(ByteWriter out) {
        return out.flag(fromFile).text(rowKey);
    }
}
