package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import org.jspecify.annotations.Nullable;

/**
 * Records where an identity's winner came from.
 *
 * @param rowKey the winner's HBase row key; null without HBase, or if the identity determines the key
 */
public record WinnerProvenance(Source source, @Nullable String rowKey) {
    public enum Source {
        KAFKA,
        HISTORY
    }

    public static WinnerProvenance of(Message winner, Source source, HBaseOutput hbase) {
        boolean needsRowKey = hbase == HBaseOutput.ENABLED && !HBaseEntityRow.hasOneKey(winner.mutation());
        return new WinnerProvenance(source, needsRowKey ? HBaseEntityRow.keyOf(winner) : null);
    }

    static WinnerProvenance read(ByteReader in) {
        return new WinnerProvenance(in.flag() ? Source.HISTORY : Source.KAFKA, in.textOrNull());
    }

    ByteWriter write(ByteWriter out) {
        return out.flag(source == Source.HISTORY).text(rowKey);
    }
}
