package dev.openrec.rebuild.recompute;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.PreferenceFacet.Weight;
import dev.openrec.core.fold.PreferenceWeightSums;
import dev.openrec.history.files.SpillingAggregator;
import java.io.File;
import java.util.List;

/** Sums the preference weights of each category name exactly, and spills to disk if there are very many names. */
final class SpillingWeightSums implements PreferenceWeightSums {
    private static final long MEMORY_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 150;

    private final SpillingAggregator<String, Weight> sums;

    SpillingWeightSums(File scratch) {
        sums = new SpillingAggregator<>(scratch, MEMORY_BYTES, new SumByName());
    }

    @Override
    public void add(Weight weight) {
        sums.add(weight);
    }

    @Override
    public List<Weight> finish(int limit) {
        try (sums) {
            return Weight.heaviest(sums.finish(), limit);
        }
    }

    private static final class SumByName implements SpillingAggregator.Aggregation<String, Weight> {
        @Override
        public String keyOf(Weight value) {
            return value.name();
        }

        @Override
        public Weight merge(Weight first, Weight second) {
            return first.plus(second);
        }

        @Override
        public int heapBytes(Weight value) {
            return ENTRY_OVERHEAD_BYTES + value.name().length();
        }

        @Override
        public void write(Weight value, ByteWriter out) {
            out.text(value.name()).decimal(value.weight());
        }

        @Override
        public Weight read(ByteReader in) {
            return new Weight(in.text(), in.decimal());
        }
    }
}
