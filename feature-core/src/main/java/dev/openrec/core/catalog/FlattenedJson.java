package dev.openrec.core.catalog;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.DoubleNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.message.DecimalText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;

/**
 * A JSON object flattened into terms: values by dotted path. Key order and number formatting are normalized away, so
 * that two feature definitions can be compared.
 */
public record FlattenedJson(SortedMap<String, JsonNode> byPath) {
    static final String OPERATOR = "aggregation.operator";
    static final String FIELD = "source.field";
    static final String FILTER = "aggregation.filter.type";
    static final String WINDOW = "aggregation.window_seconds";
    static final String NUMERATOR = "aggregation.numerator_type";
    static final String DENOMINATOR = "aggregation.denominator_type";
    static final String EXPRESSION = "aggregation.expression";

    /**
     * Matches the paths that affect a feature's values. The keys on the second line are valid only when nested; they
     * match at the top level so that a misplaced one is reported instead of ignored.
     */
    private static final Pattern DEFINING = Pattern.compile(
            "(value_type|shape|default|policy|source|aggregation|hash|hash_dim|tokenizer"
                    + "|operator|field|filter|window|window_seconds|numerator_type|denominator_type)(\\..*)?",
            Pattern.DOTALL);

    /** Terms that only state a default, and are therefore dropped. */
    private static final Set<String> IMPLIED = Set.of(
            "value_type=\"float64\"",
            "shape=\"scalar\"",
            "default=0",
            "policy=\"event_behavior_v1\"",
            "source.logical_entity=\"event\"",
            "source.logical_entity=\"event_item_context\"",
            "source.event_join=\"item_id\"",
            "source.item_as_of=\"event.time\"",
            "aggregation.filter={}",
            "aggregation.zero_denominator=0",
            "aggregation.exact=true");

    /** Catalog version 18 has this garbled {@code group_by} for session features, where it means {@code session_id}. */
    private static final String GARBLED_GROUP = "[\"u\",\"s\",\"e\",\"r\",\"_\",\"i\",\"d\"]";

    /** Every event has these fields, so counting one of them is the same as counting events. */
    private static final Set<String> IN_EVERY_EVENT = Set.of("type", "time", "value", "user_id", "item_id");

    static FlattenedJson of(JsonNode object) {
        SortedMap<String, JsonNode> byPath = new TreeMap<>();
        object.properties().forEach(member -> flatten(member.getKey(), member.getValue(), byPath));
        return new FlattenedJson(byPath);
    }

    /** Returns the terms that define a feature, normalized so that equivalent declarations give equal terms. */
    static FlattenedJson ofDefinition(FeatureDeclaration declaration) {
        FlattenedJson terms = of(declaration.json());
        SortedMap<String, JsonNode> byPath = terms.byPath;
        byPath.entrySet()
                .removeIf(term -> !DEFINING.matcher(term.getKey()).matches()
                        || term.getValue().isNull()
                        || IMPLIED.contains(term.getKey() + "=" + canonicalJson(term.getValue())));
        if (terms.text("source.group_by").equals(declaration.entity() + "_id")
                || (declaration.kind().equals(Optional.of(EntityKind.SESSION))
                        && terms.shown("source.group_by").equals(GARBLED_GROUP))) {
            byPath.remove("source.group_by");
        }
        String operator = terms.text(OPERATOR);
        if (operator.matches("count|ratio") && IN_EVERY_EVENT.contains(terms.text(FIELD))) {
            byPath.remove(FIELD);
        }
        if (operator.matches("sum|mean")) {
            byPath.putIfAbsent(FIELD, TextNode.valueOf(EventField.VALUE.toString()));
        }
        if (operator.equals("mean") && !byPath.containsKey(FILTER) && !byPath.containsKey(WINDOW)) {
            byPath.remove("aggregation.denominator", TextNode.valueOf("event_count"));
        }
        for (String path : List.of(FILTER, NUMERATOR, DENOMINATOR)) {
            if (terms.get(path) instanceof ArrayNode actions && actions.size() == 1) {
                byPath.put(path, actions.get(0));
            }
        }
        return terms;
    }

    /** Describes each differing term, as in {@code aggregation.window_seconds is 60, not 300}. */
    public List<String> differencesFrom(FlattenedJson expected) {
        SortedSet<String> paths = new TreeSet<>(byPath.keySet());
        paths.addAll(expected.byPath.keySet());
        return paths.stream()
                .filter(path -> !Objects.equals(byPath.get(path), expected.byPath.get(path)))
                .map(path -> path + " is " + shown(path) + ", not " + expected.shown(path))
                .toList();
    }

    JsonNode get(String path) {
        return byPath.getOrDefault(path, MissingNode.getInstance());
    }

    /** Returns the string at the path, or "" if the value is missing or not a string. */
    String text(String path) {
        return requireNonNullElse(get(path).textValue(), "");
    }

    String shown(String path) {
        String json = byPath.containsKey(path) ? canonicalJson(get(path)) : "absent";
        return json.length() <= 80 ? json : json.substring(0, 80) + "...";
    }

    /** Serializes a value with sorted keys and normalized numbers, so that equal values give equal text. */
    public static String canonicalJson(JsonNode value) {
        if (value.isArray()) {
            return StreamSupport.stream(value.spliterator(), false)
                    .map(FlattenedJson::canonicalJson)
                    .collect(Collectors.joining(",", "[", "]"));
        }
        if (value.isObject()) {
            return value.properties().stream()
                    .sorted(Map.Entry.comparingByKey())
                    .map(member -> TextNode.valueOf(member.getKey()) + ":" + canonicalJson(member.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        return value.isNumber() && Double.isFinite(value.asDouble())
                ? DecimalText.plain(value.asDouble())
                : value.toString();
    }

    private static void flatten(String path, JsonNode value, Map<String, JsonNode> byPath) {
        if (value.isObject() && !value.isEmpty()) {
            value.properties().forEach(member -> flatten(path + "." + member.getKey(), member.getValue(), byPath));
        } else {
            byPath.put(path, value.isNumber() ? DoubleNode.valueOf(value.asDouble()) : value);
        }
    }
}
