package dev.openrec.history.files;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.fold.DistinctCounter;
import java.io.File;
import java.util.Iterator;

/** Counts distinct strings exactly, in bounded memory. */
public final class SpillingDistinctCounter implements DistinctCounter {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 88;

    private final SpillingAggregator<String, String> values;

    public SpillingDistinctCounter(File scratch) {
        values = new SpillingAggregator<>(scratch, MEMORY_BYTES, new Distinct());
    }

    @Override
    public void add(String value) {
        values.add(value);
    }

    @Override
    public long finish() {
        try (values) {
            long count = 0;
            for (Iterator<String> distinct = values.finish(); distinct.hasNext(); distinct.next()) {
                count++;
            }
            return count;
        }
    }

    private static final class Distinct implements SpillingAggregator.Aggregation<String, String> {
        @Override
        public String keyOf(String value) {
            return value;
        }

        @Override
        public String merge(String first, String second) {
            return first;
        }

        @Override
        public int heapBytes(String value) {
            return ENTRY_OVERHEAD_BYTES + value.length();
        }

        @Override
        public void write(String value, ByteWriter out) {
            out.text(value);
        }

        @Override
        public String read(ByteReader in) {
            return in.text();
        }
    }
}
