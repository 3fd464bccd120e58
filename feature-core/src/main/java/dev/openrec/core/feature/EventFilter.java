package dev.openrec.core.feature;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.message.Event;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Selects the events that meet all of its conditions. Without conditions, it selects every event. */
public record EventFilter(List<Condition> conditions) implements Serializable {
    public static final EventFilter ALL = new EventFilter(List.of());

    /** Holds if the field has one of these {@linkplain FeatureField#normalize normalized} values. */
    public record Condition(FeatureField field, Set<String> values) implements Serializable {
        public Condition {
            values = new TreeSet<>(values);
        }

        @Override
        public String toString() {
            String list = values.stream()
                    .map(value -> TextNode.valueOf(value).toString())
                    .collect(Collectors.joining(", "));
            return field.label() + (values.size() == 1 ? " = " + list : " in (" + list + ")");
        }
    }

    public EventFilter {
        conditions = conditions.stream()
                .distinct()
                .sorted(Comparator.comparing(Condition::toString))
                .toList();
    }

    public static EventFilter of(ActionFilter actions) {
        return actions.isAll()
                ? ALL
                : new EventFilter(List.of(new Condition(EventField.TYPE, Set.copyOf(actions.names()))));
    }

    /** Returns the aggregations' filters without repeats and in a fixed order, or only {@link #ALL} if it is among them. */
    public static List<EventFilter> usedBy(Stream<Expression.Aggregation> aggregations) {
        List<EventFilter> used = aggregations
                .map(Expression.Aggregation::filter)
                .distinct()
                .sorted(Comparator.comparing(EventFilter::toString))
                .toList();
        return used.contains(ALL) ? List.of(ALL) : used;
    }

    public EventFilter and(EventFilter other) {
        return new EventFilter(
                Stream.concat(conditions.stream(), other.conditions.stream()).toList());
    }

    public boolean matches(Event event) {
        for (Condition condition : conditions) {
            String value = condition.field.textIn(event);
            if (value == null || !condition.values.contains(value)) {
                return false;
            }
        }
        return true;
    }

    static boolean anyMatches(List<EventFilter> filters, Event event) {
        for (EventFilter filter : filters) {
            if (filter.matches(event)) {
                return true;
            }
        }
        return false;
    }

    Stream<FeatureField> fields() {
        return conditions.stream().map(Condition::field);
    }

    /** Returns the actions that the conditions name. */
    Stream<String> actions() {
        return conditions.stream()
                .filter(condition -> condition.field == EventField.TYPE)
                .flatMap(condition -> condition.values.stream());
    }

    @Override
    public String toString() {
        return conditions.stream().map(Condition::toString).collect(Collectors.joining(" and "));
    }
}
