package dev.openrec.core.compact;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.catalog.FormulaFormatter;
import dev.openrec.core.catalog.RankEngineRecomputedFeatures;
import dev.openrec.core.feature.ActionFilter;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.ValueType;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a reader must know about one feature.
 *
 * @param formula is shown to users. Features with equal formulas have equal values, whichever catalog defines them.
 * @param aggregates only for a {@link TimeDependence#CATALOG_WINDOW}: the one that is the value, or the two of a ratio
 */
public record PublishedFeature(
        String name,
        ValueType type,
        String formula,
        TimeDependence timeDependence,

        @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        List<WindowAggregate> aggregates) {

    /** How a feature changes while its entity has no new event. */
    public enum TimeDependence {
        NONE,
        /** It is the time since the entity's latest event. */
        RECENCY,
        /** It is a custom feature without a window, whose result is a function of the time. */
        FUNCTION,
        /** It has a window, and is computed from {@link WindowTallies}. */
        CATALOG_WINDOW,
        /** It has a window, and its results are listed ahead of time. */
        CUSTOM_WINDOW
    }

    /** A {@link Formula.Aggregate} with a window. No {@code actions} means all of them. */
    public record WindowAggregate(Formula.Operator operator, List<String> actions, long windowSeconds) {
        Formula.Aggregate toFormula() {
            return new Formula.Aggregate(operator, new ActionFilter(actions), Duration.ofSeconds(windowSeconds));
        }

        /** A snapshot's buckets have the value sum only for all actions, and the prices only for single ones. */
        private boolean isInBuckets() {
            return windowSeconds <= RankEngineRecomputedFeatures.BUCKET_SPAN.toSeconds()
                    && switch (operator) {
                        case COUNT -> true;
                        case VALUE_SUM, VALUE_MEAN -> actions.isEmpty();
                        case PRICE_SUM, PRICE_MEAN -> !actions.isEmpty();
                        case PRICE_STD -> false;
                    };
        }
    }

    static PublishedFeature of(Feature feature, EntityKind kind) {
        TimeDependence dependence = timeDependenceOf(feature);
        List<WindowAggregate> aggregates = dependence != TimeDependence.CATALOG_WINDOW
                ? List.of()
                : ((Feature.Numeric) feature)
                        .formula()
                        .aggregates()
                        .map(part -> new WindowAggregate(
                                part.operator(),
                                part.actions().names(),
                                requireNonNull(part.window()).toSeconds()))
                        .toList();
        return new PublishedFeature(
                feature.name(), feature.type(), FormulaFormatter.of(feature, kind), dependence, aggregates);
    }

    /** Whether the time buckets of a snapshot's JSON are enough to compute this feature at a later time. */
    public boolean canBeSummedFromBuckets() {
        return !aggregates.isEmpty() && aggregates.stream().allMatch(WindowAggregate::isInBuckets);
    }

    /** Returns null unless this is a {@link TimeDependence#CATALOG_WINDOW}. */
    @Nullable
    Formula toWindowFormula() {
        return aggregates.stream()
                .<Formula>map(WindowAggregate::toFormula)
                .reduce(Formula.Ratio::new)
                .orElse(null);
    }

    private static TimeDependence timeDependenceOf(Feature feature) {
        if (!feature.windows().isEmpty()) {
            return feature instanceof Feature.Custom ? TimeDependence.CUSTOM_WINDOW : TimeDependence.CATALOG_WINDOW;
        } else if (feature instanceof Feature.Numeric numeric && numeric.formula() == Formula.Time.SINCE_LAST) {
            return TimeDependence.RECENCY;
        }
        return feature instanceof Feature.Custom custom
                        && custom.formula().aggregations().stream()
                                .anyMatch(part -> part.operator().changesWithTime())
                ? TimeDependence.FUNCTION
                : TimeDependence.NONE;
    }
}
