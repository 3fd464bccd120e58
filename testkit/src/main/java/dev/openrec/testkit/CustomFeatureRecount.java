package dev.openrec.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A slow, independent computation of custom features. It reads the definitions and the messages itself, and goes through
 * all of an entity's events for each value.
 */
public final class CustomFeatureRecount {
    private static final double TOLERANCE = 1e-9;

    private final JsonNode definitions;
    private final List<RecountMessage> named;
    private final List<RecountMessage> live;
    private final Map<String, Map<Optional<String>, List<RecountMessage>>> liveByKindAndId = new HashMap<>();

    /** The values of all groups, of which a map must have the {@code k} largest. */
    private record Groups(Map<String, Double> values, int k) {}

    private CustomFeatureRecount(JsonNode definitions, List<RecountMessage> named, List<RecountMessage> live) {
        this.definitions = definitions;
        this.named = named;
        this.live = live;
    }

    public static CustomFeatureRecount of(JsonNode definitions, List<String> lines) {
        List<RecountMessage> valid = RecountMessage.valid("event", lines);
        return new CustomFeatureRecount(definitions, valid, RecountMessage.live(valid));
    }

    /** Returns the recount that a training sample at the start of this second sees. */
    public CustomFeatureRecount asKnownAt(long second) {
        List<RecountMessage> known =
                named.stream().filter(event -> event.knownAt() <= second).toList();
        return new CustomFeatureRecount(
                definitions,
                known,
                RecountMessage.live(known).stream()
                        .filter(event -> event.time() < second)
                        .toList());
    }

    /** Returns the ids of this kind that some mutation names. One that no filter passes names no pair. */
    public Set<String> idsOf(String kind) {
        boolean isPair = definitions.path("entities").path(kind).size() == 2;
        return named.stream()
                .filter(event ->
                        !isPair || featuresOf(kind).values().stream().anyMatch(feature -> passes(event, feature)))
                .flatMap(event -> idOf(kind, event).stream())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Asserts that {@code actual} has exactly the entity's custom features, with their values as of this time. */
    public void assertFeatures(JsonNode actual, String kind, String id, long asOfTime, String context) {
        List<RecountMessage> events = liveByKindAndId
                .computeIfAbsent(
                        kind, absent -> live.stream().collect(Collectors.groupingBy(event -> idOf(kind, event))))
                .getOrDefault(Optional.of(id), List.of())
                .stream()
                .filter(event -> event.time() <= asOfTime)
                .toList();
        Map<String, JsonNode> features = featuresOf(kind);
        assertThat(actual.fieldNames()).toIterable().as(context).containsExactlyElementsOf(features.keySet());
        features.forEach((name, feature) -> assertValue(
                actual.get(name),
                valueOf(feature, features, events, asOfTime),
                context + ": " + name + " of " + kind + " " + id + " " + feature));
    }

    /** Works as {@link #assertFeatures} on a table's row, whose columns have a prefix before the features' names. */
    public void assertColumns(JsonNode row, String prefix, String kind, String id, long asOfTime) {
        ObjectNode features = TestJson.object();
        featuresOf(kind).keySet().forEach(name -> features.set(name, requireNonNull(row.get(prefix + name), name)));
        assertFeatures(features, kind, id, asOfTime, "The row");
    }

    /** Asserts that the snapshots, as of their own times, are right, and that each of these kinds has exactly its entities. */
    public void assertSnapshots(Collection<JsonNode> snapshots, String... kinds) {
        for (String kind : kinds) {
            List<JsonNode> ofKind = snapshots.stream()
                    .filter(snapshot -> snapshot.get("entityType").asText().equals(kind))
                    .toList();
            assertThat(ofKind.stream()
                            .map(snapshot -> snapshot.get("entityId").asText())
                            .sorted()
                            .toList())
                    .as(kind)
                    .isNotEmpty()
                    .isEqualTo(List.copyOf(idsOf(kind)));
            ofKind.forEach(snapshot -> assertFeatures(
                    snapshot.get("customFeatures"),
                    kind,
                    snapshot.get("entityId").asText(),
                    snapshot.get("asOfTime").asLong(),
                    "The snapshot"));
        }
    }

    private Map<String, JsonNode> featuresOf(String kind) {
        Map<String, JsonNode> features = new LinkedHashMap<>();
        for (JsonNode feature : definitions.get("features")) {
            String name = feature.get("name").asText();
            if (feature.get("entity").asText().equals(kind)
                    && feature.path("window").isArray()) {
                feature.get("window")
                        .forEach(window -> features.put(
                                name + "_" + window.asText(),
                                feature.<ObjectNode>deepCopy().set("window", window)));
            } else if (feature.get("entity").asText().equals(kind)) {
                features.put(name, feature);
            }
        }
        return features;
    }

    private Optional<String> idOf(String kind, RecountMessage event) {
        List<String> values = (definitions.path("entities").has(kind)
                        ? texts(definitions.get("entities").get(kind))
                        : List.of(kind))
                .stream().map(field -> fieldOf(event, field)).toList();
        if (values.stream().anyMatch(String::isBlank)) {
            return Optional.empty();
        }
        return Optional.of(
                values.size() == 1
                        ? values.get(0)
                        : values.get(0).replaceAll("[\\\\:]", "\\\\$0") + ":" + values.get(1));
    }

    private static @Nullable Object valueOf(
            JsonNode feature, Map<String, JsonNode> features, List<RecountMessage> all, long asOfTime) {
        if (!feature.has("by")) {
            return ungrouped(feature, features, all, asOfTime);
        }
        Map<String, Double> values = new TreeMap<>();
        all.stream()
                .collect(Collectors.groupingBy(
                        event -> fieldOf(event, feature.get("by").asText())))
                .forEach((group, events) -> {
                    boolean hasEvents = feature.get("op").asText().equals("ratio")
                            || !selected(feature, events, asOfTime).isEmpty();
                    if (!group.isBlank()
                            && hasEvents
                            && ungrouped(feature, features, events, asOfTime) instanceof Double value) {
                        values.put(group, value);
                    }
                });
        return new Groups(values, feature.path("k").asInt(50));
    }

    private static boolean passes(RecountMessage event, JsonNode feature) {
        return feature.path("where").properties().stream()
                .allMatch(condition -> texts(condition.getValue()).contains(fieldOf(event, condition.getKey())));
    }

    private static List<RecountMessage> selected(JsonNode feature, List<RecountMessage> all, long asOfTime) {
        String op = feature.get("op").asText();
        String of = feature.path("of").asText();
        return all.stream()
                .filter(event -> !feature.has("window") || asOfTime - event.time() <= seconds(feature.get("window")))
                .filter(event -> passes(event, feature))
                .filter(event -> of.isEmpty() || !fieldOf(event, of).isBlank())
                .filter(event -> !op.matches("sum|mean|stddev|min|max|percentile")
                        || RecountMessage.amount(fieldOf(event, of)).isPresent())
                .toList();
    }

    private static @Nullable Object ungrouped(
            JsonNode feature, Map<String, JsonNode> features, List<RecountMessage> all, long asOfTime) {
        List<RecountMessage> events = selected(feature, all, asOfTime);
        String op = feature.get("op").asText();
        Function<RecountMessage, String> field =
                event -> fieldOf(event, feature.get("of").asText());
        ToDoubleFunction<RecountMessage> number =
                event -> op.equals("count") ? 1 : Double.parseDouble(field.apply(event));
        return switch (op) {
            case "count", "sum" ->
                events.stream()
                        .mapToDouble(event -> number.applyAsDouble(event)
                                * (feature.has("half_life")
                                        ? Math.pow(
                                                0.5,
                                                (double) (asOfTime - event.time())
                                                        / (double) seconds(feature.get("half_life")))
                                        : 1))
                        .sum();
            case "distinct_count" ->
                (Object) (double) events.stream().map(field).distinct().count();
            case "time_since_last" ->
                events.stream()
                        .map(event -> (double) (asOfTime - event.time()))
                        .min(Double::compare)
                        .orElse(null);
            case "first", "last", "top" -> listed(feature, events, field);
            case "ratio" -> {
                Function<Integer, @Nullable Object> operand = index -> ungrouped(
                        requireNonNull(features.get(feature.get("of").get(index).asText())),
                        features,
                        events,
                        asOfTime);
                yield operand.apply(0) instanceof Double top && operand.apply(1) instanceof Double bottom && bottom != 0
                        ? (Object) (top / bottom)
                        : null;
            }
            default ->
                events.isEmpty()
                        ? null
                        : statistic(
                                feature,
                                events.stream().mapToDouble(number).sorted().toArray());
        };
    }

    private static Double statistic(JsonNode feature, double[] sorted) {
        double mean = DoubleStream.of(sorted).average().orElseThrow();
        return switch (feature.get("op").asText()) {
            case "mean" -> mean;
            case "stddev" ->
                Math.sqrt(DoubleStream.of(sorted)
                        .map(value -> (value - mean) * (value - mean))
                        .average()
                        .orElseThrow());
            case "min" -> sorted[0];
            case "max" -> sorted[sorted.length - 1];
            default ->
                sorted[
                        IntStream.range(0, sorted.length)
                                .filter(index ->
                                        100.0 * (index + 1) >= feature.get("p").asDouble() * sorted.length)
                                .findFirst()
                                .orElseThrow()];
        };
    }

    private static @Nullable Object listed(
            JsonNode feature, List<RecountMessage> events, Function<RecountMessage, String> field) {
        Comparator<RecountMessage> oldestFirst =
                Comparator.comparingLong(RecountMessage::time).thenComparing(event -> event.text("eventId"));
        List<String> values = events.stream()
                .sorted(feature.get("op").asText().equals("last") ? oldestFirst.reversed() : oldestFirst)
                .map(field)
                .toList();
        Stream<String> ordered =
                feature.path("distinct").asBoolean() ? values.stream().distinct() : values.stream();
        if (feature.get("op").asText().equals("top")) {
            ordered = values.stream()
                    .distinct()
                    .sorted()
                    .sorted(Comparator.comparing(value -> -Collections.frequency(values, value)));
        }
        List<Object> list = ordered.limit(feature.path("k").asInt(1))
                .<Object>map(
                        value -> feature.get("of").asText().matches("price|value|time") ? Double.valueOf(value) : value)
                .toList();
        return feature.has("k") ? list : list.stream().findFirst().orElse(null);
    }

    /** Returns a blank text if the event lacks the field. */
    private static String fieldOf(RecountMessage event, String name) {
        return switch (name) {
            case "user", "item", "session" -> event.text(name + "Id");
            case "time" -> Long.toString(event.time());
            case "value" -> event.value().stripTrailingZeros().toPlainString();
            case "price" ->
                event.price()
                        .map(price -> price.stripTrailingZeros().toPlainString())
                        .orElse("");
            case "category", "subcategory" -> event.contextOrTopLevel(name);
            default ->
                name.startsWith("ext.")
                        ? RecountMessage.textOf(event.data().path("extFields").path(name.substring(4)))
                        : event.text(name);
        };
    }

    private static void assertValue(JsonNode actual, @Nullable Object expected, String context) {
        if (expected instanceof Double number) {
            assertThat(actual.isNumber())
                    .as("%s is %s, not %s", context, actual, number)
                    .isTrue();
            assertThat(actual.asDouble())
                    .as(context)
                    .isCloseTo(number, within(TOLERANCE * Math.max(1, Math.abs(number))));
        } else if (expected instanceof List<?> list) {
            assertThat(actual.isArray() && actual.size() == list.size())
                    .as("%s is %s, not %s", context, actual, list)
                    .isTrue();
            IntStream.range(0, list.size()).forEach(index -> assertValue(actual.get(index), list.get(index), context));
        } else if (expected instanceof Groups groups) {
            List<Double> largest = groups.values.values().stream()
                    .sorted(Comparator.reverseOrder())
                    .limit(groups.k)
                    .toList();
            assertThat(actual.isObject()).as(context).isTrue();
            assertValue(
                    TestJson.object()
                            .arrayNode()
                            .addAll(actual.properties().stream()
                                    .map(Map.Entry::getValue)
                                    .toList()),
                    largest,
                    context);
            actual.properties()
                    .forEach(group -> assertValue(group.getValue(), groups.values.get(group.getKey()), context));
        } else {
            assertThat(actual)
                    .as(context)
                    .isEqualTo(expected == null ? NullNode.instance : TextNode.valueOf((String) expected));
        }
    }

    private static List<String> texts(JsonNode oneOrMore) {
        List<String> texts = new ArrayList<>();
        (oneOrMore.isArray() ? oneOrMore : List.of(oneOrMore)).forEach(value -> texts.add(value.asText()));
        return texts;
    }

    private static long seconds(JsonNode length) {
        String text = length.asText().toUpperCase(Locale.ROOT);
        return Duration.parse(text.endsWith("D") ? "P" + text : "PT" + text).toSeconds();
    }
}
