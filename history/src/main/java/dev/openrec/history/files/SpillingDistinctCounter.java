package dev.openrec.history.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.fold.DistinctCounter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Counts in a set while it is small, and through a sort on disk beyond that. */
public final class SpillingDistinctCounter implements DistinctCounter {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 88;

    private final File scratch;
    private final Set<String> recent = new HashSet<>();
    private long recentBytes;
    private @Nullable ExternalSort spilled;

    public SpillingDistinctCounter(File scratch) {
        this.scratch = scratch;
    }

    @Override
    public void add(String value) {
        if (recent.add(value)) {
            recentBytes += ENTRY_OVERHEAD_BYTES + value.length();
            if (recentBytes > MEMORY_BYTES) {
                spill();
            }
        }
    }

    @Override
    public long finish() {
        if (spilled == null) {
            return recent.size();
        }
        try (ExternalSort all = spill()) {
            long count = 0;
            byte[] previous = null;
            for (Iterator<byte[]> values = all.sorted(); values.hasNext(); ) {
                byte[] value = values.next();
                count += Arrays.equals(value, previous) ? 0 : 1;
                previous = value;
            }
            return count;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private ExternalSort spill() {
        try {
            if (spilled == null) {
                spilled = new ExternalSort(scratch);
            }
            for (String value : recent) {
                spilled.add(value.getBytes(UTF_8));
            }
            recent.clear();
            recentBytes = 0;
            return spilled;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
