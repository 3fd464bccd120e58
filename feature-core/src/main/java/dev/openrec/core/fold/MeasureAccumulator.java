package dev.openrec.core.fold;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.feature.NonAdditiveMeasure;
import dev.openrec.core.message.Event;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One measure, over events that are only ever added. */
final class MeasureAccumulator {
    private final NonAdditiveMeasure measure;
    private final @Nullable DistinctCounter distinct;
    private @Nullable Double best;

    MeasureAccumulator(NonAdditiveMeasure measure, Supplier<DistinctCounter> counters) {
        this.measure = measure;
        this.distinct = measure.kind() == NonAdditiveMeasure.Kind.DISTINCT_COUNT ? counters.get() : null;
    }

    void add(Event event) {
        String value = measure.valueOf(event);
        if (value == null) {
            return;
        }
        if (distinct != null) {
            distinct.add(value);
            return;
        }
        double number = Double.parseDouble(value);
        if (best == null || measure.kind().order().compare(number, best) < 0) {
            best = number;
        }
    }

    double finish() {
        return distinct != null ? (double) distinct.finish() : requireNonNullElse(best, 0.0);
    }
}
