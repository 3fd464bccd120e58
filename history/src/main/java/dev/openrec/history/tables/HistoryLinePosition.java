package dev.openrec.history.tables;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;

/**
 * Where a line of history was when a generation read it.
 *
 * @param source the file's number in the generation's {@link SourceFileTable}
 * @param offset the line's first byte, counted after decompression
 */
public record HistoryLinePosition(long source, long offset) implements Comparable<HistoryLinePosition> {
    public static HistoryLinePosition read(ByteReader in) {
        return new HistoryLinePosition(in.number(), in.number());
    }

    public ByteWriter write(ByteWriter out) {
        return out.number(source).number(offset);
    }

    @Override
    public int compareTo(HistoryLinePosition other) {
        return source != other.source ? Long.compare(source, other.source) : Long.compare(offset, other.offset);
    }
}
