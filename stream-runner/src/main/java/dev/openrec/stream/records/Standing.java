package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.EntityRow;
import org.jspecify.annotations.Nullable;

/** A ledger's note of how an identity's winner came to it. */
public record Standing(boolean fromFile, @Nullable String rowKey) {
    /** The row's key is kept only with HBase, and only where the identity does not give it. */
    public static Standing of(Message winner, boolean fromFile, boolean withRows) {
        return new Standing(
                fromFile, !withRows || EntityRow.hasOneKey(winner.mutation()) ? null : EntityRow.keyOf(winner));
    }

    static Standing read(ByteReader in) {
        return new Standing(in.flag(), in.textOrNull());
    }

    ByteWriter write(ByteWriter out) {
        return out.flag(fromFile).text(rowKey);
    }
}
