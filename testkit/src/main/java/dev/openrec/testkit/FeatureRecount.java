package dev.openrec.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A slow, obviously correct computation of snapshots to test against: each feature is its own scan over the events. */
public final class FeatureRecount {
    private static final long DAY = 86_400;
    private static final Map<String, Long> DAYS = Map.of("_1d", DAY, "_7d", 7 * DAY, "_30d", 30 * DAY);
    private static final Map<String, Long> SHORT = Map.of("_5m", 300L, "_1h", 3600L, "_24h", DAY);
    private static final List<String> TYPES = List.of("click", "expose", "buy", "collect", "stay");
    private static final MathContext PRECISE = new MathContext(80);

    private final List<RecountMessage> valid;
    private final List<RecountMessage> live;
    private boolean added;

    public FeatureRecount(List<String> eventMessages) {
        valid = RecountMessage.valid("event", eventMessages);
        live = RecountMessage.live(valid);
    }

    /** Creates a recount that computes the {@link CustomFeatureFixtures} as well as the built-in features. */
    public static FeatureRecount withAddedFeatures(List<String> eventMessages) {
        FeatureRecount recount = new FeatureRecount(eventMessages);
        recount.added = true;
        return recount;
    }

    /** Every named entity's snapshot at a chosen time, by keys such as {@code user:u1}. */
    public Map<String, JsonNode> asOf(long time) {
        return snapshots(live, entity -> time, time);
    }

    /**
     * Returns what a training sample at {@code time} sees: earlier events that won among the messages known by then.
     */
    public Map<String, JsonNode> seenAt(long time) {
        return snapshots(
                RecountMessage.live(
                        valid.stream().filter(entry -> entry.knownAt() <= time).toList()),
                entity -> time,
                time - 1);
    }

    /** Like {@link #asOf}, but events up to an hour after the clock count too, as in a stream. */
    public Map<String, JsonNode> atClock(long clock) {
        return snapshots(live, entity -> clock, clock + 3600);
    }

    /**
     * Returns the snapshots that a stream should be serving, each as of the time at which the served one was published.
     */
    public Map<String, JsonNode> asPublished(Map<String, JsonNode> served, long clock) {
        return snapshots(
                live,
                entity -> served.containsKey(entity)
                        ? Math.min(clock, served.get(entity).path("asOfTime").asLong())
                        : clock,
                clock + 3600);
    }

    private Map<String, JsonNode> snapshots(List<RecountMessage> winners, ToLongFunction<String> clockOf, long cutoff) {
        Map<String, JsonNode> snapshots = new TreeMap<>();
        for (String kind : List.of("user", "item", "session")) {
            Map<String, List<RecountMessage>> byId = winners.stream()
                    .filter(event -> event.time() <= cutoff)
                    .collect(Collectors.groupingBy(event -> event.text(kind + "Id")));
            valid.stream()
                    .map(entry -> entry.text(kind + "Id"))
                    .filter(id -> !id.isBlank())
                    .distinct()
                    .forEach(id -> snapshots.put(
                            kind + ":" + id,
                            snapshot(
                                    kind, id, byId.getOrDefault(id, List.of()), clockOf.applyAsLong(kind + ":" + id))));
        }
        return snapshots;
    }

    private JsonNode snapshot(String kind, String id, List<RecountMessage> events, long clock) {
        long last = events.stream().mapToLong(RecountMessage::time).max().orElse(0);
        long asOf = Math.max(clock, last);
        ObjectNode snapshot = TestJson.object()
                .put("entityType", kind)
                .put("entityId", id)
                .put("asOfTime", asOf)
                .put("sourceWatermark", last);
        ObjectNode features = snapshot.putObject("features");
        ObjectNode strings = snapshot.putObject("stringFeatures");
        behaviour(features, kind.equals("item") ? "user" : "item", events, last, asOf);
        if (added) {
            CustomFeatureFixtures.recount(features, events, asOf);
        }
        if (kind.equals("user")) {
            prices(features, events, asOf);
            strings.put("preferred_categories", preferred(events, "category"));
            strings.put("preferred_subcategories", preferred(events, "subcategory"));
        }
        ObjectNode counts = snapshot.putObject("recentEventTimeCounts");
        bySecond(since(events, last - 30 * DAY)).forEach((second, at) -> counts.put(second, at.size()));
        ObjectNode stats = snapshot.putObject("recentEventStats");
        int typeBytes = events.stream()
                .map(event -> event.text("type"))
                .filter(type -> !type.isEmpty())
                .distinct()
                .mapToInt(type -> new TextNode(type).toString().getBytes(UTF_8).length - 2 + 16)
                .sum();
        Predicate<String> listed = type -> typeBytes <= 2048 || TYPES.contains(type);
        bySecond(since(events, asOf - 30 * DAY)).forEach((second, at) -> bucket(stats.putObject(second), at, listed));
        return snapshot;
    }

    private static void behaviour(
            ObjectNode out, String counterpart, List<RecountMessage> events, long last, long asOf) {
        out.put("event_count", events.size());
        out.put("event_value_sum", sum(values(events)));
        out.put("event_value_mean", mean(values(events)));
        out.put("event_active_days", distinct(events, event -> Long.toString(event.time() / DAY)));
        out.put("event_unique_scene_count", distinct(events, event -> event.text("scene")));
        out.put("event_unique_" + counterpart + "_count", distinct(events, event -> event.text(counterpart + "Id")));
        out.put(
                "event_first_time",
                events.stream().mapToLong(RecountMessage::time).min().orElse(0));
        out.put("event_last_time", last);
        out.put("event_recency_seconds", events.isEmpty() ? 0 : asOf - last);
        for (String type : TYPES) {
            out.put("event_" + type + "_count", of(type, events).size());
        }
        int clicks = of("click", events).size();
        out.put("event_click_rate", ratio(clicks, clicks + of("expose", events).size()));
        rates(out, "", events);
        DAYS.forEach((suffix, window) -> {
            out.put("event_count" + suffix, since(events, asOf - window).size());
            rates(out, suffix, since(events, asOf - window));
        });
        SHORT.forEach((suffix, window) -> {
            out.put(
                    "event_expose_count" + suffix,
                    of("expose", since(events, asOf - window)).size());
            out.put("event_value_sum" + suffix, sum(values(since(events, asOf - window))));
        });
    }

    private static void rates(ObjectNode out, String suffix, List<RecountMessage> events) {
        int clicks = of("click", events).size();
        int collects = of("collect", events).size();
        int buys = of("buy", events).size();
        out.put("event_ctr" + suffix, ratio(clicks, of("expose", events).size()));
        out.put("event_collect_per_click" + suffix, ratio(collects, clicks));
        out.put("event_buy_per_click" + suffix, ratio(buys, clicks));
        out.put("event_buy_per_collect" + suffix, ratio(buys, collects));
    }

    private static void prices(ObjectNode out, List<RecountMessage> events, long asOf) {
        out.put("event_price_mean", mean(priced(events)));
        out.put("event_price_std", deviation(priced(events)));
        for (String type : List.of("expose", "click", "collect", "buy")) {
            out.put("event_" + type + "_price_mean", mean(priced(of(type, events))));
            out.put("event_" + type + "_price_std", deviation(priced(of(type, events))));
        }
        for (String type : List.of("click", "buy")) {
            DAYS.forEach((suffix, window) -> out.put(
                    "event_" + type + "_price_mean" + suffix, mean(priced(of(type, since(events, asOf - window))))));
        }
        out.put("event_buy_to_click_price_ratio", ratio(out, "event_buy_price_mean", "event_click_price_mean"));
        out.put(
                "event_recent_to_long_click_price_ratio",
                ratio(out, "event_click_price_mean_1d", "event_click_price_mean_30d"));
    }

    private static String preferred(List<RecountMessage> events, String facet) {
        Map<String, BigDecimal> weights = new TreeMap<>();
        for (RecountMessage event : events) {
            double weight = switch (event.text("type")) {
                case "expose" -> 0.1;
                case "click" -> 1;
                case "collect" -> 3;
                case "buy" -> 5;
                case "stay" -> Math.log(1 + Math.max(0, event.value().doubleValue()));
                default -> 0;
            };
            if (weight > 0 && !event.contextOrTopLevel(facet).isBlank()) {
                weights.merge(event.contextOrTopLevel(facet), BigDecimal.valueOf(weight), BigDecimal::add);
            }
        }
        return weights.entrySet().stream()
                .sorted((first, second) -> second.getValue().compareTo(first.getValue()))
                .limit(8)
                .map(Map.Entry::getKey)
                .collect(Collectors.joining(","));
    }

    private static void bucket(ObjectNode out, List<RecountMessage> events, Predicate<String> listed) {
        out.put("count", events.size()).put("value_sum", sum(values(events)));
        for (String type : events.stream()
                .map(event -> event.text("type"))
                .distinct()
                .filter(listed)
                .toList()) {
            out.put("count:" + type, of(type, events).size());
            List<BigDecimal> prices = priced(of(type, events));
            if (!prices.isEmpty()) {
                out.put("price_count:" + type, prices.size()).put("price_sum:" + type, sum(prices));
            }
        }
    }

    private static Map<String, List<RecountMessage>> bySecond(List<RecountMessage> events) {
        return events.stream().collect(Collectors.groupingBy(event -> Long.toString(event.time())));
    }

    static List<RecountMessage> since(List<RecountMessage> events, long start) {
        return events.stream().filter(event -> event.time() >= start).toList();
    }

    static List<RecountMessage> of(String type, List<RecountMessage> events) {
        return events.stream().filter(event -> event.text("type").equals(type)).toList();
    }

    static List<BigDecimal> values(List<RecountMessage> events) {
        return events.stream().map(RecountMessage::value).toList();
    }

    static List<BigDecimal> priced(List<RecountMessage> events) {
        return events.stream().flatMap(event -> event.price().stream()).toList();
    }

    static long distinct(List<RecountMessage> events, Function<RecountMessage, String> key) {
        return events.stream().map(key).filter(k -> !k.isBlank()).distinct().count();
    }

    static BigDecimal sum(List<BigDecimal> numbers) {
        return numbers.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    static BigDecimal mean(List<BigDecimal> numbers) {
        return numbers.isEmpty() ? BigDecimal.ZERO : sum(numbers).divide(BigDecimal.valueOf(numbers.size()), PRECISE);
    }

    private static BigDecimal deviation(List<BigDecimal> numbers) {
        BigDecimal mean = mean(numbers);
        return mean(numbers.stream().map(n -> n.subtract(mean).pow(2)).toList()).sqrt(PRECISE);
    }

    private static double ratio(ObjectNode features, String numerator, String denominator) {
        return ratio(
                features.path(numerator).asDouble(), features.path(denominator).asDouble());
    }

    static double ratio(double numerator, double denominator) {
        return denominator == 0 ? 0 : numerator / denominator;
    }
}
