package dev.openrec.core.catalog;

import dev.openrec.core.feature.ActionFilter;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.NonAdditiveMeasure;
import dev.openrec.core.feature.WindowText;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats formulas for display, as in {@code count(click, 1d) / count(expose, 1d)}. */
public final class FormulaFormatter {
    private FormulaFormatter() {}

    public static String of(Feature feature, EntityKind kind) {
        if (feature instanceof Feature.Custom custom) {
            return custom.formula().text();
        }
        return feature instanceof Feature.Preferred preferred
                ? "top(" + preferred.limit() + ", " + preferred.facet().name().toLowerCase(Locale.ROOT) + ")"
                : of(((Feature.Numeric) feature).formula(), kind);
    }

    static String of(Formula formula, EntityKind kind) {
        if (formula instanceof Formula.Aggregate aggregate) {
            Formula.Operator operator = aggregate.operator();
            return call(operator.word(), operator.field(), aggregate.actions(), aggregate.window());
        } else if (formula instanceof Formula.Ratio ratio) {
            return of(ratio.numerator(), kind) + " / " + of(ratio.denominator(), kind);
        } else if (formula instanceof Formula.Sum sum) {
            return "(" + of(sum.first(), kind) + " + " + of(sum.second(), kind) + ")";
        } else if (formula instanceof NonAdditiveMeasure measure) {
            return call(measure.kind().toString(), measure.field(), measure.actions(), null);
        } else if (formula instanceof Formula.Distinct distinct) {
            return call("distinct_count", distinct.dimension().fieldFor(kind), ActionFilter.ALL, null);
        }
        return switch ((Formula.Time) formula) {
            case FIRST -> "min(time)";
            case LAST -> "max(time)";
            case SINCE_LAST -> "asOfTime - max(time)";
        };
    }

    private static String call(
            String word, @Nullable EventField field, ActionFilter actions, @Nullable Duration window) {
        String events = actions.isAll() ? "events" : String.join(" or ", actions.names());
        String what = field == null ? events : field + (actions.isAll() ? "" : " of " + events);
        return word + "(" + what + (window == null ? "" : ", " + WindowText.of(window)) + ")";
    }
}
