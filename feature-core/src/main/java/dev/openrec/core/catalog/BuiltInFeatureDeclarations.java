package dev.openrec.core.catalog;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.PreferenceAttribute;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Generates the catalog entries of the built-in features, as version 18 of OpenRec's catalog declares them. */
final class BuiltInFeatureDeclarations {
    /** See {@link ParsedCatalogFile#contentSha256}. */
    static final String CONTENT_SHA256 = "aaaf6237ae91fbcb3b12f53a09e7f14dab67837a160b84bc10d497363d411ee6";

    /** The operator of a feature whose formula the file does not spell out. */
    static final String DERIVED = "derived";

    static final String DAY_EXPRESSION = "floor(time / 86400)";

    /** Matches the user and item features whose {@code definition_version} is 2. All other features have version 1. */
    private static final Pattern REVISED = Pattern.compile("event_(count(_.*d)?|[a-z_]+_count|value_(sum|mean)"
            + "|active_days|(first|last)_time|recency_seconds|click_rate)");

    private BuiltInFeatureDeclarations() {}

    static List<FeatureDeclaration> all() {
        return EntityKind.BUILT_IN.stream()
                .flatMap(kind ->
                        BuiltInFeatures.CATALOG.featuresOf(kind).all().stream().map(feature -> of(kind, feature)))
                .toList();
    }

    static FeatureDeclaration of(EntityKind kind, Feature feature) {
        boolean revised = !kind.equals(EntityKind.SESSION)
                && REVISED.matcher(feature.name()).matches();
        ObjectNode json = JsonNodeFactory.instance
                .objectNode()
                .put("entity", kind.toString())
                .put("name", feature.name())
                .put("group", FeatureDeclaration.BEHAVIOUR)
                .put("definition_version", revised ? 2 : 1);
        json.putObject("materialization").put("online", true);
        ObjectNode aggregation = json.putObject("aggregation").put("operator", DERIVED);
        if (feature instanceof Feature.Preferred preferred) {
            json.put("value_type", "string").put("shape", "multi_value").put("default", "");
            aggregation
                    .put("top_k", preferred.limit())
                    .put("stay_value_transform", "log1p(max(value,0))")
                    .put("tie_break", "lexicographic");
            PreferenceAttribute.WEIGHTS.forEach(aggregation.putObject("weights").put("stay", 1)::put);
        } else {
            EventField field = declare(((Feature.Numeric) feature).formula(), kind, aggregation);
            if (field != null) {
                json.putObject("source").put("field", field.toString());
            }
        }
        return new FeatureDeclaration(json);
    }

    /** Describes the formula in {@code aggregation}, and returns the event field that the formula reads, if any. */
    private static @Nullable EventField declare(Formula formula, EntityKind kind, ObjectNode aggregation) {
        if (formula instanceof Formula.Aggregate aggregate) {
            declareWindow(aggregate, aggregation);
            if (aggregate.operator().field() == EventField.PRICE) {
                return null;
            }
            aggregation.put("operator", aggregate.operator().word());
            aggregate
                    .actions()
                    .names()
                    .forEach(action -> aggregation.putObject("filter").put("type", action));
            return aggregate.operator().field();
        } else if (formula instanceof Formula.Distinct distinct) {
            EventField field = distinct.dimension().fieldFor(kind);
            aggregation.put("operator", "distinct_count");
            aggregation.put("expression", field == EventField.DAY ? DAY_EXPRESSION : null);
            return field == EventField.DAY ? EventField.TIME : field;
        } else if (formula == Formula.Time.SINCE_LAST) {
            aggregation.put("expression", "max(0, as_of_time - event_last_time)");
        } else if (formula instanceof Formula.Time) {
            aggregation.put("operator", formula == Formula.Time.FIRST ? "min" : "max");
            return EventField.TIME;
        } else if (formula instanceof Formula.Ratio ratio) {
            declareRatio(ratio, aggregation);
        }
        return null;
    }

    private static void declareRatio(Formula.Ratio ratio, ObjectNode aggregation) {
        List<Formula.Aggregate> parts = ratio.aggregates().toList();
        if (ratio.denominator() instanceof Formula.Sum) {
            aggregation.put("expression", "event_click_count / (event_click_count + event_expose_count)");
        } else if (parts.get(0).operator() == Formula.Operator.COUNT) {
            aggregation
                    .put("operator", FormulaParser.RATIO)
                    .put("numerator_type", parts.get(0).actions().names().get(0))
                    .put("denominator_type", parts.get(1).actions().names().get(0));
            declareWindow(parts.get(0), aggregation);
        }
    }

    private static void declareWindow(Formula.Aggregate aggregate, ObjectNode aggregation) {
        Duration window = aggregate.window();
        aggregation.put("window_seconds", window == null ? null : window.toSeconds());
    }
}
