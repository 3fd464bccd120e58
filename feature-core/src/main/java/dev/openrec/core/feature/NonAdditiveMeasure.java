package dev.openrec.core.feature;

import dev.openrec.core.message.Event;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A lifetime figure that no sum gives, so an engine keeps it apart, and only if a feature asks for it. */
public record NonAdditiveMeasure(Kind kind, EventField field, ActionFilter actions) implements Formula {
    public enum Kind {
        MIN,
        MAX,
        DISTINCT_COUNT;

        /** The better candidate for a minimum or maximum comes first. */
        public Comparator<Double> order() {
            return this == MIN ? Comparator.naturalOrder() : Comparator.reverseOrder();
        }

        /** The name in a catalog file. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** What the event contributes, if anything. For a minimum or maximum it is a number. */
    public @Nullable String valueOf(Event event) {
        return actions.include(event) ? field.textIn(event) : null;
    }

    @Override
    public double valueIn(FormulaInputs summary) {
        return summary.lifetime().measures().getOrDefault(this, 0.0);
    }

    /** The same text for the same measure, in every release: a stream's state is kept under it. */
    public String key() {
        return kind + ":" + field
                + actions.names().stream()
                        .map(name -> ":" + name.length() + ":" + name)
                        .collect(Collectors.joining());
    }
}
