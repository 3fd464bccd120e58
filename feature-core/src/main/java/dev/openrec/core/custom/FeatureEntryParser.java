package dev.openrec.core.custom;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.feature.EventFilter;
import dev.openrec.core.feature.Expression;
import dev.openrec.core.feature.Feature;
import dev.openrec.core.feature.FeatureField;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.feature.WindowText;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.operator.DecayOperator;
import dev.openrec.core.operator.DistinctCountOperator;
import dev.openrec.core.operator.ExtremumOperator;
import dev.openrec.core.operator.MomentOperator;
import dev.openrec.core.operator.PercentileOperator;
import dev.openrec.core.operator.SequenceOperator;
import dev.openrec.core.operator.TimeSinceLastOperator;
import dev.openrec.core.operator.TopOperator;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns one entry of a file of custom features into features: one, or one for each of its windows. */
final class FeatureEntryParser {
    private static final int DEFAULT_MAX_GROUPS = 50;
    private static final int MAX_K = 1000;
    private static final int MAX_AGGREGATIONS = 8;
    private static final int MAX_PERCENT_DECIMALS = 6;
    private static final String LENGTH = "a number with the unit s, m, h, d or w, from 1 second to 100 years";

    private final DefinitionNode entry;
    private final FieldResolver fields;
    private final int mistakesBefore;

    /** Finds a feature of the entry's entity, which a ratio names. It records a mistake if it returns null. */
    interface OperandLookup {
        @Nullable
        OperatorFormula find(DefinitionNode name);
    }

    FeatureEntryParser(DefinitionNode entry, FieldResolver fields) {
        this.entry = entry;
        this.fields = fields;
        this.mistakesBefore = entry.mistakes().size();
    }

    /** Returns the name of the feature with this window, which is one element of the entry's {@code window}. */
    static String nameFor(DefinitionNode entry, JsonNode window) {
        String name = entry.json().path("name").asText();
        return entry.json().path("window").isArray()
                ? name + "_" + window.asText().toLowerCase(Locale.ROOT)
                : name;
    }

    /** Returns nothing if the entry has a mistake. */
    List<Feature.Custom> parse(OperandLookup operands) {
        String word = entry.get("op").oneOf("operator", OperatorName.words());
        OperatorName operator = word == null ? null : OperatorName.valueOf(word.toUpperCase(Locale.ROOT));
        checkKeys(operator);
        EventFilter filter = filter();
        Map<String, @Nullable Duration> windowsByName = windowsByName();
        FeatureField by = entry.get("by").isPresent() ? fields.resolve(entry.get("by")) : null;
        Integer k = entry.get("k").isPresent()
                ? entry.get("k").parse(FeatureEntryParser::parseK, "a whole number from 1 to " + MAX_K, "20")
                : null;
        OperatorFormula plain = operator == null
                ? null
                : operator == OperatorName.RATIO ? ratio(operands, by) : aggregation(operator, k);
        FeatureField groups = by != null || plain == null ? by : plain.by();
        boolean mayInheritGroups = operator == OperatorName.RATIO && plain == null;
        if (k != null
                && groups == null
                && !entry.get("by").isPresent()
                && !mayInheritGroups
                && operator != null
                && operator.isNumeric()) {
            entry.get("k")
                    .report("k limits the groups of by, and " + operator + " has no by here", "Add by, or remove k.");
        }
        if (plain == null || entry.mistakes().size() > mistakesBefore) {
            return List.of();
        }
        int maxGroups = k != null ? k : plain.by() != null ? plain.maxGroups() : DEFAULT_MAX_GROUPS;
        List<Feature.Custom> features = new ArrayList<>();
        windowsByName.forEach((name, window) -> {
            Expression expression =
                    plain.expression().map(part -> part.where(filter).within(window != null ? window : part.window()));
            features.add(new Feature.Custom(
                    name,
                    groups == null
                            ? OperatorFormula.of(expression, plain.type())
                            : OperatorFormula.grouped(expression, groups, maxGroups)));
        });
        return features;
    }

    private void checkKeys(@Nullable OperatorName operator) {
        for (String key : entry.keys("{name: clicks, entity: user, op: count}")) {
            if (!CustomFeatureDefinitions.FEATURE_KEYS.contains(key)) {
                entry.get(key).reportUnknown("key", key, CustomFeatureDefinitions.FEATURE_KEYS);
            } else if (operator != null && !operator.takes(key)) {
                String others = Stream.of(OperatorName.values())
                        .filter(other -> other.takes(key))
                        .map(OperatorName::toString)
                        .collect(Collectors.joining(", "));
                entry.get(key).report(operator + " takes no " + key, "Remove it, or use one of " + others + ".");
            }
        }
    }

    private EventFilter filter() {
        List<EventFilter.Condition> conditions = new ArrayList<>();
        for (String name : entry.get("where").keys("where: {type: click}")) {
            DefinitionNode condition = entry.get("where").get(name);
            FeatureField field = fields.resolve(name, condition);
            if (field != null) {
                Set<String> values = condition.oneOrMore().stream()
                        .flatMap(value -> Stream.ofNullable(value.parse(
                                text -> Optional.ofNullable(field.normalize(text)),
                                "a number",
                                field.isNumber() ? "5" : "VALUE")))
                        .collect(Collectors.toSet());
                conditions.add(new EventFilter.Condition(field, values));
            }
        }
        return new EventFilter(conditions);
    }

    private Map<String, @Nullable Duration> windowsByName() {
        Map<String, @Nullable Duration> windows = new LinkedHashMap<>();
        for (DefinitionNode window : entry.get("window").oneOrMore()) {
            windows.put(nameFor(entry, window.json()), window.parse(WindowText::parse, LENGTH, "7d"));
        }
        if (!entry.get("window").isPresent()) {
            windows.put(entry.json().path("name").asText(), null);
        }
        return windows;
    }

    /** Returns the formula without its filter, window and groups. */
    private @Nullable OperatorFormula aggregation(OperatorName name, @Nullable Integer k) {
        DefinitionNode of = entry.get("of");
        boolean readsField = name.takes("of") && (name != OperatorName.COUNT || of.isPresent());
        FeatureField field = readsField ? fields.resolve(of) : null;
        Expression.Aggregation aggregation = switch (name) {
            case COUNT, SUM -> entry.get("half_life").isPresent() ? decayed(name, field) : moment(name, field);
            case MEAN, STDDEV -> moment(name, field);
            case MIN, MAX -> Expression.Aggregation.of(ExtremumOperator.valueOf(name.name()), name.toString(), field);
            case DISTINCT_COUNT -> Expression.Aggregation.of(new DistinctCountOperator(), name.toString(), field);
            case PERCENTILE -> percentile(field);
            case FIRST, LAST -> sequence(name, k, field);
            case TOP -> Expression.Aggregation.of(new TopOperator(requireNonNullElse(k, 1)), withLimit(name, k), field);
            case TIME_SINCE_LAST -> Expression.Aggregation.of(new TimeSinceLastOperator(), name.toString(), null);
            case RATIO -> throw new IllegalArgumentException("A ratio is not one aggregation");
        };

        if (field != null && name.readsNumbers() && !field.mayBeNumber()) {
            of.report(
                    name + " needs a number, and " + field.label() + " is text",
                    "Use value, price, time, day, position or ext.NAME.");
        }
        if (aggregation == null || (readsField && field == null)) {
            return null;
        }
        boolean numbers = name.isNumeric() || requireNonNull(field).isNumber();
        ValueType list = numbers ? ValueType.DOUBLE_LIST : ValueType.TEXT_LIST;
        ValueType scalar = numbers ? ValueType.DOUBLE : ValueType.TEXT;
        return OperatorFormula.of(aggregation, !name.isNumeric() && k != null ? list : scalar);
    }

    private static Expression.Aggregation moment(OperatorName name, @Nullable FeatureField field) {
        return Expression.Aggregation.of(MomentOperator.valueOf(name.name()), name.toString(), field);
    }

    private Expression.@Nullable Aggregation decayed(OperatorName name, @Nullable FeatureField field) {
        Duration halfLife = entry.get("half_life").parse(WindowText::parse, LENGTH, "3d");
        return halfLife == null
                ? null
                : Expression.Aggregation.of(
                        new DecayOperator(halfLife.toSeconds(), name == OperatorName.SUM),
                        name + "[half_life " + WindowText.of(halfLife) + "]",
                        field);
    }

    private Expression.@Nullable Aggregation percentile(@Nullable FeatureField field) {
        BigDecimal percent = entry.get("p").parse(FeatureEntryParser::parsePercent, "a number from 0 to 100", "90");
        return percent == null
                ? null
                : Expression.Aggregation.of(
                        new PercentileOperator(percent), "percentile[" + DecimalText.plain(percent) + "]", field);
    }

    private Expression.Aggregation sequence(OperatorName name, @Nullable Integer k, @Nullable FeatureField field) {
        boolean distinct = entry.get("distinct").isPresent()
                && Boolean.parseBoolean(entry.get("distinct")
                        .parse(
                                text -> Optional.of(text).filter(word -> word.matches("(?i)true|false")),
                                "true or false",
                                "true"));
        return new Expression.Aggregation(
                new SequenceOperator(SequenceOperator.End.valueOf(name.name()), requireNonNullElse(k, 1), distinct),
                withLimit(name, k) + (distinct ? " distinct" : ""),
                field,
                fields.identity(),
                EventFilter.ALL,
                null);
    }

    /** A ratio of two maps has their groups. The ratio's own window, filter and groups apply to both operands. */
    private @Nullable OperatorFormula ratio(OperandLookup operands, @Nullable FeatureField by) {
        DefinitionNode of = entry.get("of");
        if (of.elements().size() != 2) {
            of.report(
                    "a ratio needs the names of two features", "Write the numerator first, as in of: [clicks, views].");
            return null;
        }
        OperatorFormula numerator = operands.find(of.elements().get(0));
        OperatorFormula denominator = operands.find(of.elements().get(1));
        if (numerator == null || denominator == null) {
            return null;
        }
        Expression quotient = new Expression.Quotient(numerator.expression(), denominator.expression());
        FeatureField groups = numerator.by();
        if (!Objects.equals(groups, denominator.by()) || (groups != null && by != null && !groups.equals(by))) {
            of.report(
                    "the two features and the ratio are not grouped by one field",
                    "Give by only to the ratio, or the same by to both features.");
        }
        if (entry.get("window").isPresent() && quotient.aggregations().anyMatch(part -> part.window() != null)) {
            entry.get("window")
                    .report(
                            "one of the two features has a window too",
                            "Give a window either to the ratio or to the features.");
        }
        if (quotient.aggregations().count() > MAX_AGGREGATIONS) {
            of.report("the ratio is built from more than " + MAX_AGGREGATIONS + " features", "Nest fewer ratios.");
        }
        return groups == null
                ? OperatorFormula.of(quotient, ValueType.DOUBLE)
                : OperatorFormula.grouped(quotient, groups, numerator.maxGroups());
    }

    private static String withLimit(OperatorName name, @Nullable Integer k) {
        return k == null ? name.toString() : name + "[" + k + "]";
    }

    private static Optional<Integer> parseK(String text) {
        return Optional.ofNullable(DecimalText.whole(text))
                .filter(k -> k >= 1 && k <= MAX_K)
                .map(Long::intValue);
    }

    private static Optional<BigDecimal> parsePercent(String text) {
        return Optional.ofNullable(DecimalText.parse(text))
                .filter(percent -> percent.signum() >= 0
                        && percent.compareTo(BigDecimal.valueOf(100)) <= 0
                        && percent.scale() <= MAX_PERCENT_DECIMALS);
    }
}
