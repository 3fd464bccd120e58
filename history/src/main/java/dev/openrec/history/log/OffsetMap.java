package dev.openrec.history.log;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * Says where the lines of a file are after lines have been removed from it, or after it has become part of another file.
 * A line moves by the shift of the last step that starts at or before the line.
 *
 * @param starts ascending, and the first is 0
 */
public record OffsetMap(long[] starts, long[] shifts) implements Serializable {
    public static final OffsetMap IDENTITY = new OffsetMap(new long[] {0}, new long[] {0});

    /** Returns the map for a file that has moved into a merged file. */
    public static OffsetMap of(CompactionLineage.Origin origin) {
        return new OffsetMap(new long[] {0, 1}, new long[] {origin.start(), origin.start() - origin.droppedBytes()});
    }

    public static OffsetMap read(ByteReader in) {
        int steps = (int) in.number();
        OffsetMap map = new OffsetMap(new long[steps], new long[steps]);
        for (int step = 0; step < steps; step++) {
            map.starts[step] = in.number();
            map.shifts[step] = in.number();
        }
        return map;
    }

    public ByteWriter write(ByteWriter out) {
        out.number(starts.length);
        for (int step = 0; step < starts.length; step++) {
            out.number(starts[step]).number(shifts[step]);
        }
        return out;
    }

    public long apply(long offset) {
        return offset + shifts[stepAt(offset)];
    }

    /** Returns the map that applies this one and then {@code next}, for the offsets below {@code length}. */
    public OffsetMap andThen(OffsetMap next, long length) {
        LongStream.Builder allStarts = LongStream.builder();
        LongStream.Builder allShifts = LongStream.builder();
        for (int step = 0; step < starts.length; step++) {
            long end = step + 1 < starts.length ? starts[step + 1] : length;
            int first = next.stepAt(starts[step] + shifts[step]);
            int later = first;
            do {
                allStarts.add(later == first ? starts[step] : next.starts[later] - shifts[step]);
                allShifts.add(shifts[step] + next.shifts[later]);
                later++;
            } while (later < next.starts.length && next.starts[later] - shifts[step] < end);
        }
        return new OffsetMap(allStarts.build().toArray(), allShifts.build().toArray());
    }

    /** A byte order mark that was dropped gives a negative offset, which belongs to the first step. */
    private int stepAt(long offset) {
        int found = Arrays.binarySearch(starts, offset);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }
}
