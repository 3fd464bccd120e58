package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.PreferenceAttribute.Weight;
import dev.openrec.core.fold.PreferenceWeightSums;
import dev.openrec.history.files.SpillingAggregator;
import dev.openrec.history.files.SpillingAggregator.Aggregation;
import java.io.File;
import java.util.List;

/** Sums the preference weights of each category name exactly, and spills to disk if there are very many names. */
final class SpillingWeightSums implements PreferenceWeightSums {
    private static final long MEMORY_BYTES = 8 << 20;
    private static final int ENTRY_OVERHEAD_BYTES = 150;
    private static final Aggregation<String, Weight> SUM_BY_NAME = new Aggregation<>(
            Weight::name,
            Weight::plus,
            weight -> ENTRY_OVERHEAD_BYTES + weight.name().length(),
            (weight, out) -> out.text(weight.name()).decimal(weight.weight()),
            in -> new Weight(in.text(), in.decimal()));

    private final SpillingAggregator<String, Weight> sums;

    SpillingWeightSums(File scratch) {
        sums = new SpillingAggregator<>(scratch, MEMORY_BYTES, SUM_BY_NAME);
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
}
