package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import org.jspecify.annotations.Nullable;

/** A ledger's note of how an identity's winner came to it. */
public record WinnerProvenance(boolean fromFile, @Nullable String rowKey) {
    /** The row's key is kept only with HBase, and only where the identity does not give it. */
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
