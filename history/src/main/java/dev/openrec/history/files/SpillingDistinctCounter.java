package dev.openrec.history.files;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.fold.DistinctCounter;
import dev.openrec.history.files.SpillingAggregator.Aggregation;
import java.io.File;
import java.util.Iterator;

/** Counts distinct strings exactly, in bounded memory. */
public final class SpillingDistinctCounter implements DistinctCounter {
    private static final long MEMORY_BYTES = 16 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 88;
    private static final Aggregation<String, String> DISTINCT = new Aggregation<>(
            value -> value,
            (first, second) -> first,
            value -> ENTRY_OVERHEAD_BYTES + value.length(),
            (value, out) -> out.text(value),
            ByteReader::text);

    private final SpillingAggregator<String, String> values;

    public SpillingDistinctCounter(File scratch) {
        values = new SpillingAggregator<>(scratch, MEMORY_BYTES, DISTINCT);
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
}
