package dev.openrec.core.feature;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A property of items in which events reveal preferences. */
public enum PreferenceFacet {
    CATEGORY,
    SUBCATEGORY;

    /** By action. A stay weighs by its value instead. */
    public static final Map<String, BigDecimal> WEIGHTS = Map.of(
            "expose",
            new BigDecimal("0.1"),
            "click",
            BigDecimal.ONE,
            "collect",
            BigDecimal.valueOf(3),
            "buy",
            BigDecimal.valueOf(5));

    /** What one event, or several together, add to one name's weight. It is always positive. */
    public record Weight(String name, BigDecimal weight) {
        /** Equal weights are in order of name. */
        public static final Comparator<Weight> HEAVIEST_FIRST =
                Comparator.comparing(Weight::weight).reversed().thenComparing(Weight::name);

        /** For another vote of the same name. */
        public Weight plus(Weight other) {
            return new Weight(name, weight.add(other.weight));
        }

        /** Heaviest first. Each vote must have a name of its own. */
        public static List<Weight> heaviest(Iterator<Weight> votes, int limit) {
            List<Weight> best = new ArrayList<>();
            while (votes.hasNext()) {
                Weight vote = votes.next();
                int rank = best.size();
                while (rank > 0 && HEAVIEST_FIRST.compare(vote, best.get(rank - 1)) < 0) {
                    rank--;
                }
                if (rank < limit) {
                    best.add(rank, vote);
                    best.subList(Math.min(limit, best.size()), best.size()).clear();
                }
            }
            return best;
        }
    }

    public EventField field() {
        return this == CATEGORY ? EventField.CATEGORY : EventField.SUBCATEGORY;
    }

    public @Nullable Weight weightFrom(Event event) {
        String name = this == CATEGORY ? event.category() : event.subcategory();
        if (name == null) {
            return null;
        }
        BigDecimal weight = weightOf(event);
        return weight.signum() > 0 ? new Weight(name, weight) : null;
    }

    private static BigDecimal weightOf(Event event) {
        if ("stay".equals(event.action())) {
            // StrictMath gives the same bits on every machine.
            double weight = StrictMath.log1p(Math.max(0, event.value().doubleValue()));
            return new BigDecimal(weight, MathContext.DECIMAL64);
        }
        return WEIGHTS.getOrDefault(requireNonNullElse(event.action(), ""), BigDecimal.ZERO);
    }
}
