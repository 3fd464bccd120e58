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

/** An item attribute, category or subcategory, for which an entity's preferred values are ranked. */
public enum PreferenceAttribute {
    CATEGORY,
    SUBCATEGORY;

    /** The weight of one event, by action. The weight of a {@code stay} is computed from its value instead. */
    public static final Map<String, BigDecimal> WEIGHTS = Map.of(
            "expose",
            new BigDecimal("0.1"),
            "click",
            BigDecimal.ONE,
            "collect",
            BigDecimal.valueOf(3),
            "buy",
            BigDecimal.valueOf(5));

    /** The weight that one or more events give to one category or subcategory. The weight is always positive. */
    public record Weight(String name, BigDecimal weight) {
        /** Ties are broken by name. */
        public static final Comparator<Weight> HEAVIEST_FIRST =
                Comparator.comparing(Weight::weight).reversed().thenComparing(Weight::name);

        /** Adds another weight of the same name. */
        public Weight plus(Weight other) {
            return new Weight(name, weight.add(other.weight));
        }

        /** Returns the {@code limit} heaviest weights, heaviest first. No name may occur twice in the input. */
        public static List<Weight> heaviest(Iterator<Weight> candidates, int limit) {
            List<Weight> best = new ArrayList<>();
            while (candidates.hasNext()) {
                Weight entry = candidates.next();
                int rank = best.size();
                while (rank > 0 && HEAVIEST_FIRST.compare(entry, best.get(rank - 1)) < 0) {
                    rank--;
                }
                if (rank < limit) {
                    best.add(rank, entry);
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
