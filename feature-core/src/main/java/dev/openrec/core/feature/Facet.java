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
public enum Facet {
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
    public record Vote(String name, BigDecimal weight) {
        /** Equal weights are in order of name. */
        public static final Comparator<Vote> HEAVIEST_FIRST =
                Comparator.comparing(Vote::weight).reversed().thenComparing(Vote::name);

        /** For another vote of the same name. */
        public Vote plus(Vote other) {
            return new Vote(name, weight.add(other.weight));
        }

        /** Heaviest first. Each vote must have a name of its own. */
        public static List<Vote> heaviest(Iterator<Vote> votes, int limit) {
            List<Vote> best = new ArrayList<>();
            while (votes.hasNext()) {
                Vote vote = votes.next();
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

    public @Nullable Vote voteOf(Event event) {
        String name = this == CATEGORY ? event.category() : event.subcategory();
        if (name == null) {
            return null;
        }
        BigDecimal weight = weightOf(event);
        return weight.signum() > 0 ? new Vote(name, weight) : null;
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
