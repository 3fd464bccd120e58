package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import dev.openrec.core.operator.MomentOperator;
import dev.openrec.core.operator.TimeSinceLastOperator;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a value that {@linkplain dev.openrec.core.operator.Operator operators} compute. Create one with
 * {@link #of} or {@link #grouped}.
 *
 * @param by the field by which the events are grouped, which makes the value a map; null if they are not grouped
 * @param maxGroups the number of groups that the map keeps
 * @param aggregations those of the expression, from left to right
 * @param text is shown to users, and identifies the formula: formulas with equal texts have the same state and value
 */
public record OperatorFormula(
        Expression expression,
        ValueType type,
        @Nullable FeatureField by,
        int maxGroups,
        List<Expression.Aggregation> aggregations,
        String text)
        implements Serializable {
    /** The state of a custom entity has no totals and no timeline, so it computes these two formulas instead. */
    public static final OperatorFormula EVENT_COUNT =
            of(Expression.Aggregation.of(MomentOperator.COUNT, "count", null), ValueType.DOUBLE);

    public static final OperatorFormula TIME_SINCE_LAST_EVENT =
            of(Expression.Aggregation.of(new TimeSinceLastOperator(), "time_since_last", null), ValueType.DOUBLE);

    /** If the operator gives a list and the type is not a list, the value is the list's first element. */
    public static OperatorFormula of(Expression expression, ValueType type) {
        return new OperatorFormula(
                expression, type, null, 0, expression.aggregations().toList(), expression.toString());
    }

    public static OperatorFormula grouped(Expression numeric, FeatureField by, int maxGroups) {
        String text = numeric + " by " + by.label() + ", largest " + maxGroups;
        return new OperatorFormula(
                numeric,
                ValueType.DOUBLE_MAP,
                by,
                maxGroups,
                numeric.aggregations().toList(),
                text);
    }

    public boolean hasWindow() {
        for (Expression.Aggregation part : aggregations) {
            if (part.window() != null) {
                return true;
            }
        }
        return false;
    }

    /** Returns the event's group, which is "" if the events are not grouped. An event whose group is null is left out. */
    public @Nullable String groupOf(Event event) {
        return by == null ? "" : by.textIn(event);
    }

    /** Returns the fields that the formula aggregates, groups by or filters on. */
    public List<FeatureField> fields() {
        Stream<FeatureField> ofAggregations = aggregations.stream()
                .flatMap(part -> Stream.concat(
                        Stream.ofNullable(part.field()), part.filter().fields()));
        return Stream.concat(Stream.ofNullable(by), ofAggregations).distinct().toList();
    }

    /** Returns the last as-of time at which the formula reads this event, or -1 if it never does. */
    public long lastTimeReading(Event event) {
        return aggregations.stream()
                .filter(part -> groupOf(event) != null && part.inputOf(event) != null)
                .mapToLong(part -> part.window() == null
                        ? Long.MAX_VALUE
                        : event.time() + part.window().toSeconds())
                .max()
                .orElse(-1);
    }
}
