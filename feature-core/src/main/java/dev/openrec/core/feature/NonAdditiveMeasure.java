package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A minimum, maximum or distinct count over an entity's lifetime. Such a value cannot be derived from sums, so it needs
 * its own state, which an engine keeps only if a feature uses the measure.
 */
public record NonAdditiveMeasure(Kind kind, EventField field, ActionFilter actions) implements Formula {
    public enum Kind {
        MIN,
        MAX,
        DISTINCT_COUNT;

        /** Orders values so that the result comes first: ascending for a minimum, and descending for a maximum. */
        public Comparator<Double> order() {
            return this == MIN ? Comparator.naturalOrder() : Comparator.reverseOrder();
        }

        /** The name in a catalog file. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Returns the event's value, or null if it has none. A minimum or maximum reads this text as a number. */
    public @Nullable String valueOf(Event event) {
        return actions.matches(event) ? field.textIn(event) : null;
    }

    @Override
    public double valueIn(FormulaInputs inputs) {
        return inputs.lifetime().measures().getOrDefault(this, 0.0);
    }

    /** Returns the measure's identifier. Stored stream state depends on this text, so it must never change. */
    public String key() {
        return kind + ":" + field
                + actions.names().stream()
                        .map(name -> ":" + name.length() + ":" + name)
                        .collect(Collectors.joining());
    }
}
