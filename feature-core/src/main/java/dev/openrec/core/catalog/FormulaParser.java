package dev.openrec.core.catalog;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.ActionFilter;
import dev.openrec.core.feature.DistinctCountDimension;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.NonAdditiveMeasure;
import dev.openrec.core.feature.WindowText;
import dev.openrec.core.message.Strings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses a user's feature definition into a formula. A definition with a term that the parser does not use is refused,
 * because ignoring the term might change the feature's meaning.
 */
final class FormulaParser {
    static final String RATIO = "ratio";

    private static final List<EventField> NUMBERS = List.of(EventField.TIME, EventField.VALUE, EventField.PRICE);

    private final FlattenedJson terms;
    private final EntityKind kind;
    private final Set<String> unused;

    /** Says why a definition cannot be turned into a formula, and how to fix it. */
    static final class UnsupportedDefinition extends Exception {
        final String remedy;

        UnsupportedDefinition(String cause, String remedy) {
            super(cause);
            this.remedy = remedy;
        }
    }

    private FormulaParser(FlattenedJson terms, EntityKind kind) {
        this.terms = terms;
        this.kind = kind;
        this.unused = new TreeSet<>(terms.byPath().keySet());
    }

    static Formula of(FlattenedJson terms, EntityKind kind) throws UnsupportedDefinition {
        FormulaParser parser = new FormulaParser(terms, kind);
        Formula formula = parser.formula();
        if (!parser.unused.isEmpty()) {
            String path = parser.unused.iterator().next();
            throw parser.unsupported(path, remedyForUnused(path, terms.text(FlattenedJson.OPERATOR), kind));
        }
        return formula;
    }

    private Formula formula() throws UnsupportedDefinition {
        String operator = take(FlattenedJson.OPERATOR).asText();
        if (operator.equals(RATIO)) {
            Duration window = window();
            return new Formula.Ratio(
                    new Formula.Aggregate(Formula.Operator.COUNT, actionsAt(FlattenedJson.NUMERATOR), window),
                    new Formula.Aggregate(Formula.Operator.COUNT, actionsAt(FlattenedJson.DENOMINATOR), window));
        }
        if (operator.matches("count|sum|mean")) {
            EventField field = operator.equals("count") ? null : field(List.of(EventField.VALUE, EventField.PRICE));
            for (Formula.Operator known : Formula.Operator.values()) {
                if (known.word().equals(operator) && known.field() == field) {
                    return new Formula.Aggregate(known, filter(), window());
                }
            }
        }
        for (NonAdditiveMeasure.Kind measure : NonAdditiveMeasure.Kind.values()) {
            if (operator.equals(measure.toString())) {
                return cheapest(NonAdditiveMeasure.of(measure, fieldOf(measure), filter()));
            }
        }
        throw unsupported(FlattenedJson.OPERATOR, "Use count, sum, mean, ratio, min, max or distinct_count.");
    }

    private EventField fieldOf(NonAdditiveMeasure.Kind measure) throws UnsupportedDefinition {
        if (measure != NonAdditiveMeasure.Kind.DISTINCT_COUNT) {
            return field(NUMBERS);
        }
        EventField field = field(List.of(EventField.values()));
        boolean days = field == EventField.TIME
                && terms.text(FlattenedJson.EXPRESSION)
                        .replace(" ", "")
                        .equals(BuiltInFeatureDeclarations.DAY_EXPRESSION.replace(" ", ""));
        if (days) {
            take(FlattenedJson.EXPRESSION);
        }
        return days ? EventField.DAY : field;
    }

    /** Replaces the measure with an equivalent built-in formula if there is one, since that needs no extra state. */
    private Formula cheapest(NonAdditiveMeasure measure) {
        if (!measure.actions().isAll()) {
            return measure;
        }
        if (measure.kind() == NonAdditiveMeasure.Kind.DISTINCT_COUNT) {
            return Stream.of(DistinctCountDimension.values())
                    .filter(dimension -> dimension.fieldFor(kind) == measure.field())
                    .<Formula>map(Formula.Distinct::new)
                    .findFirst()
                    .orElse(measure);
        }
        if (measure.field() == EventField.TIME) {
            return measure.kind() == NonAdditiveMeasure.Kind.MIN ? Formula.Time.FIRST : Formula.Time.LAST;
        }
        return measure;
    }

    private EventField field(List<EventField> allowed) throws UnsupportedDefinition {
        String name = take(FlattenedJson.FIELD).asText();
        for (EventField field : allowed) {
            if (field.toString().equals(name)) {
                return field;
            }
        }
        String choices = allowed.stream().map(EventField::toString).collect(Collectors.joining(", "));
        throw unsupported(
                FlattenedJson.FIELD, "For " + terms.text(FlattenedJson.OPERATOR) + ", use one of " + choices + ".");
    }

    private ActionFilter filter() throws UnsupportedDefinition {
        return terms.get(FlattenedJson.FILTER).isMissingNode() ? ActionFilter.ALL : actionsAt(FlattenedJson.FILTER);
    }

    private ActionFilter actionsAt(String path) throws UnsupportedDefinition {
        JsonNode given = take(path);
        List<JsonNode> names = new ArrayList<>();
        (given.isArray() ? given : List.of(given)).forEach(names::add);
        if (names.isEmpty() || names.stream().anyMatch(name -> Strings.isBlank(name.textValue()))) {
            throw unsupported(path, "Give an action, as in \"click\", or a list of them.");
        }
        return new ActionFilter(
                names.stream().map(name -> Strings.asStored(name.asText())).toList());
    }

    private @Nullable Duration window() throws UnsupportedDefinition {
        JsonNode seconds = take(FlattenedJson.WINDOW);
        if (seconds.isMissingNode()) {
            return null;
        }
        if (!seconds.canConvertToExactIntegral()
                || seconds.longValue() < 1
                || seconds.longValue() > WindowText.LONGEST_WINDOW.toSeconds()) {
            throw unsupported(
                    FlattenedJson.WINDOW,
                    "Give a whole number of seconds, without quotes, between 1 second and 100 years.");
        }
        return Duration.ofSeconds(seconds.longValue());
    }

    private JsonNode take(String path) {
        unused.remove(path);
        return terms.get(path);
    }

    private UnsupportedDefinition unsupported(String path, String remedy) {
        return new UnsupportedDefinition(path + " is " + terms.shown(path), remedy);
    }

    private static String remedyForUnused(String path, String operator, EntityKind kind) {
        return switch (path) {
            case FlattenedJson.WINDOW -> "Remove it: min, max and distinct_count cover an entity's lifetime.";
            case FlattenedJson.FILTER ->
                "Remove it: a ratio takes its actions from numerator_type and denominator_type.";
            case "value_type" -> "Make it \"float64\".";
            case "shape" -> "Make it \"scalar\".";
            case "default" -> "Make it 0: without events, every feature is 0.";
            case "policy" -> "Make it \"event_behavior_v1\".";
            case "source.logical_entity" -> "Make it \"event\".";
            case "source.group_by" -> "Make it \"" + kind + "_id\".";
            case "aggregation.denominator" -> "Remove it: a mean is over the events of its own filter and window.";
            default ->
                "Remove it: " + operator + " takes no such term. A window is " + FlattenedJson.WINDOW
                        + ", and a filter " + FlattenedJson.FILTER + ".";
        };
    }
}
