package dev.openrec.history.log;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;

/** The ranges of bytes, counted after decompression, that some lines of one file take. Adjacent lines share a range. */
public final class LineRanges implements Serializable {
    /** The start and then the end of each range. */
    private long[] bounds = new long[2];

    private int size;

    /** Ranges must be added in the order in which they lie in the file. */
    public void add(long start, long end) {
        if (size > 0 && bounds[size - 1] == start) {
            bounds[size - 1] = end;
            return;
        }
        bounds = size < bounds.length ? bounds : Arrays.copyOf(bounds, 2 * size);
        bounds[size++] = start;
        bounds[size++] = end;
    }

    public void addAll(LineRanges later) {
        for (int i = 0; i < later.size; i += 2) {
            add(later.bounds[i], later.bounds[i + 1]);
        }
    }

    /** Returns how many bytes of the ranges lie before this offset. */
    public long bytesBefore(long offset) {
        long bytes = 0;
        for (int i = 0; i < size && bounds[i] < offset; i += 2) {
            bytes += Math.min(offset, bounds[i + 1]) - bounds[i];
        }
        return bytes;
    }

    /** Returns where the other lines are once these have been removed. */
    OffsetMap afterRemoval() {
        OffsetMap map = new OffsetMap(new long[size / 2 + 1], new long[size / 2 + 1]);
        for (int step = 1; step <= size / 2; step++) {
            map.starts()[step] = bounds[2 * step - 1];
            map.shifts()[step] = map.shifts()[step - 1] - (bounds[2 * step - 1] - bounds[2 * step - 2]);
        }
        return map;
    }

    /** Copies every byte that is in no range, and returns how many there were. */
    long copyRest(InputStream in, OutputStream out) throws IOException {
        byte[] buffer = new byte[1 << 16];
        long copied = 0;
        for (int i = 0; i < size; i += 2) {
            copied += IOUtils.copyLarge(in, out, 0, bounds[i] - (i == 0 ? 0 : bounds[i - 1]), buffer);
            IOUtils.skipFully(in, bounds[i + 1] - bounds[i]);
        }
        return copied + in.transferTo(out);
    }
}
