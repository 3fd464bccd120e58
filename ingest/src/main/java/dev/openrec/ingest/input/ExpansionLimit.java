package dev.openrec.ingest.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongSupplier;
import org.apache.commons.io.input.ProxyInputStream;

/** Stops a decompression bomb, by comparing the bytes that come out of a file with the bytes that were read of it. */
public final class ExpansionLimit {
    /** Only a file that repeats a few rows without end shrinks this much. */
    private static final int MAX_RATIO = 500;

    /** Most text shrinks less than this. */
    private static final int UNUSUAL_RATIO = 20;

    private static final long ALWAYS_ALLOWED_BYTES = 8 << 20;

    private final LongSupplier storedBytes;
    private long expandedBytes;

    ExpansionLimit(LongSupplier storedBytes) {
        this.storedBytes = storedBytes;
    }

    /** Counts more expanded bytes, and fails if they exceed the limit. */
    public void add(long bytes) throws IOException {
        if (bytes > Math.max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * storedBytes.getAsLong()) - expandedBytes) {
            throw new IOException("it expands to over " + MAX_RATIO
                    + " times its size, as a decompression bomb does. If you trust it, decompress it first.");
        }
        expandedBytes += bytes;
    }

    /** Returns a stream that counts its bytes against the limit. While the file has expanded more than most text does, each read also runs {@code ifUnusual}. */
    InputStream watch(InputStream expanded, Runnable ifUnusual) {
        return new ProxyInputStream(expanded) {
            @Override
            protected void afterRead(int count) throws IOException {
                add(Math.max(0, count));
                if (expandedBytes > UNUSUAL_RATIO * storedBytes.getAsLong()) {
                    ifUnusual.run();
                }
            }
        };
    }
}
