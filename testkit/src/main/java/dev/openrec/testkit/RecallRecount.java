package dev.openrec.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** A slow, independent computation of similar items, hot items and recommendation lists, with the default weights. */
public final class RecallRecount {
    private static final double TOLERANCE = 2e-6;

    private static final Comparator<RecountMessage> NEWEST_FIRST = Comparator.comparingLong(RecountMessage::time)
            .thenComparing(event -> event.text("itemId"))
            .thenComparing(RecallRecount::type)
            .thenComparing(RecallRecount::scene)
            .thenComparing(event -> event.context("category"))
            .reversed();

    private final List<RecountMessage> events;
    private final List<RecountMessage> items;
    private final Set<String> deleted;

    /** The inputs of lists: the {@code item-cf-i2i:} and {@code hot:} sets, and each item's category and tags. */
    public record Built(Map<String, Map<String, Double>> sets, Map<String, List<String>> labels) {}

    public RecallRecount(List<String> eventMessages, List<String> itemMessages, long clock) {
        events = RecountMessage.live(RecountMessage.valid("event", eventMessages)).stream()
                .filter(event -> event.time() <= clock + 3600)
                .sorted(NEWEST_FIRST)
                .toList();
        items = RecountMessage.winners(RecountMessage.valid("item", itemMessages));
        deleted = items.stream()
                .filter(RecountMessage::deleted)
                .map(RecountMessage::identity)
                .collect(Collectors.toSet());
    }

    /** Asserts that each served set holds the highest-scoring items, up to the set's size limit. */
    public void assertIsBuild(
            Map<String, Map<String, Double>> served, int cap, int shrinkage, int neighbours, int hot) {
        Map<String, Map<String, Double>> whole = sets(cap, shrinkage);
        assertThat(served.keySet()).isEqualTo(whole.keySet());
        whole.forEach((key, all) -> {
            Map<String, Double> best = requireNonNull(served.get(key));
            assertThat(best).as(key).hasSize(Math.min(all.size(), key.startsWith("hot:") ? hot : neighbours));
            assertThat(all).as(key).containsKeys(best.keySet().toArray(String[]::new));
            all.forEach((item, score) -> assertThat(
                            best.containsKey(item)
                                    ? Math.abs(score - best.get(item))
                                    : score - Collections.min(best.values()))
                    .as("%s in %s", item, key)
                    .isLessThan(TOLERANCE));
        });
    }

    /** Returns each item's category and tag labels, as a build from these messages would store them. */
    public Map<String, List<String>> labels() {
        Map<String, List<String>> labels = new TreeMap<>();
        for (String item : interest().stream()
                .map(event -> event.text("itemId"))
                .distinct()
                .toList()) {
            List<RecountMessage> own =
                    items.stream().filter(one -> one.identity().equals(item)).toList();
            Stream<String> categories = Stream.concat(
                    own.stream().map(one -> one.text("category")),
                    interest().stream()
                            .filter(event -> event.text("itemId").equals(item))
                            .sorted(Comparator.comparingLong(RecountMessage::time)
                                    .thenComparing(RecallRecount::scene)
                                    .thenComparing(event -> event.context("category"))
                                    .reversed())
                            .map(event -> event.context("category")));
            labels.put(
                    item,
                    Stream.concat(
                                    categories
                                            .filter(name -> !name.isBlank())
                                            .limit(1)
                                            .map(name -> "category:" + name),
                                    own.stream()
                                            .flatMap(one ->
                                                    Stream.of(one.text("tags").split(",")))
                                            .filter(tag -> !tag.isBlank())
                                            .map(tag -> "tag:" + tag.trim()))
                            .toList());
        }
        return labels;
    }

    /** Returns the expected recommendation lists by Redis key, in the format of {@link #describe}. */
    public Map<String, String> lists(Built built, long clock, long window, long expiry, int size) {
        Map<String, String> lists = new TreeMap<>();
        events.stream()
                .collect(Collectors.groupingBy(event -> event.text("userId")))
                .forEach((user, all) -> {
                    long latest = all.stream()
                            .mapToLong(RecountMessage::time)
                            .filter(time -> time <= clock + window / 2)
                            .max()
                            .orElse(-expiry);
                    List<RecountMessage> recent = all.stream()
                            .filter(event -> event.time() <= latest
                                    && event.time() >= latest - window
                                    && latest + expiry > clock)
                            .toList();
                    List<String> actions = new ArrayList<>(recent.stream()
                            .map(event -> event.text("itemId") + ":" + type(event))
                            .toList());
                    Collections.reverse(actions);
                    for (String scene :
                            recent.stream().map(RecallRecount::scene).distinct().toList()) {
                        lists.put(
                                "openrec:recs:{" + user + "}:" + scene,
                                List.of(
                                                latest,
                                                actions,
                                                new TreeMap<>(recent.stream()
                                                        .collect(Collectors.groupingBy(
                                                                RecallRecount::type, Collectors.counting()))),
                                                topCategories(recent, built),
                                                list(all, recent, scene, built, window).stream()
                                                        .limit(size)
                                                        .toList())
                                        .toString());
                    }
                });
        return lists;
    }

    /** Formats one scene of a user's stored recommendations for comparison, without the scores. */
    public static String describe(JsonNode stored, String scene) {
        Map<String, Long> counts = new TreeMap<>();
        stored.path("counts")
                .properties()
                .forEach(count -> counts.put(count.getKey(), count.getValue().asLong()));
        return List.of(
                        stored.path("asOf").asLong(),
                        each(stored.path("recent")).map(JsonNode::asText).toList(),
                        counts,
                        each(stored.path("topCategories"))
                                .map(top -> top.path("name").asText() + "=" + top.path("count"))
                                .toList(),
                        each(stored.path("items"))
                                .filter(entry -> entry.path("scene").asText().equals(scene))
                                .map(entry -> entry.path("item").asText() + "<"
                                        + entry.path("via").asText("hot"))
                                .toList())
                .toString();
    }

    /** Converts stored recommendation documents to the form that {@link #lists} returns. */
    public static Map<String, String> byKey(Collection<String> documents) {
        Map<String, String> lists = new TreeMap<>();
        documents.stream()
                .map(TestJson::parse)
                .forEach(stored -> stored.path("scenes")
                        .forEach(scene -> lists.put(
                                "openrec:recs:{" + stored.path("userId").asText() + "}:" + scene.asText(),
                                describe(stored, scene.asText()))));
        return lists;
    }

    private List<String> list(
            List<RecountMessage> all, List<RecountMessage> recent, String scene, Built built, long window) {
        Set<String> disliked = new HashSet<>();
        all.stream().filter(event -> type(event).equals("dislike")).forEach(event -> {
            disliked.add("id:" + event.text("itemId"));
            disliked.addAll(ServingRecount.disliked(event.text("value")));
        });
        Predicate<String> unwanted = item -> deleted.contains(item)
                || disliked.contains("id:" + item)
                || !Collections.disjoint(disliked, built.labels().getOrDefault(item, List.of()));
        Map<String, Double> seeds = new LinkedHashMap<>();
        recent.stream()
                .filter(event ->
                        scene(event).equals(scene) && weight(event) > 0 && !unwanted.test(event.text("itemId")))
                .forEach(event -> seeds.merge(
                        event.text("itemId"),
                        weight(event)
                                * StrictMath.pow(0.5, 10.0 * (recent.get(0).time() - event.time()) / window),
                        Math::max));
        Map<String, Map<String, Double>> parts = new HashMap<>();
        seeds.forEach((seed, strength) -> built.sets()
                .getOrDefault("item-cf-i2i:{" + seed + "}:" + scene, Map.of())
                .forEach((item, similarity) -> parts.computeIfAbsent(item, absent -> new LinkedHashMap<>())
                        .put(seed, strength * similarity)));
        Map<String, Double> scores = new HashMap<>();
        parts.forEach(
                (item, bySeed) -> scores.put(item, bySeed.values().stream().reduce(0.0, Double::sum)));
        return Stream.concat(bestFirst(scores), bestFirst(built.sets().getOrDefault("hot:{" + scene + "}", Map.of())))
                .distinct()
                .filter(item -> !unwanted.test(item)
                        && all.stream()
                                .noneMatch(event -> type(event).matches("buy|rate")
                                        && event.text("itemId").equals(item)))
                .map(item -> item + "<"
                        + (parts.containsKey(item)
                                ? Collections.max(parts.get(item).entrySet(), Map.Entry.comparingByValue())
                                        .getKey()
                                : "hot"))
                .toList();
    }

    private static List<String> topCategories(List<RecountMessage> recent, Built built) {
        Map<String, Double> counts = new HashMap<>();
        recent.stream()
                .filter(event -> weight(event) > 0)
                .forEach(event -> Stream.concat(
                                Stream.of("category:" + event.context("category")),
                                built.labels().getOrDefault(event.text("itemId"), List.of()).stream())
                        .filter(label -> label.matches("category:.+"))
                        .limit(1)
                        .forEach(label -> counts.merge(label.substring("category:".length()), 1.0, Double::sum)));
        return bestFirst(counts)
                .limit(5)
                .map(name -> name + "=" + requireNonNull(counts.get(name)).longValue())
                .toList();
    }

    private Map<String, Map<String, Double>> sets(int cap, int shrinkage) {
        Map<String, Map<String, Double>> sets = new TreeMap<>();
        interest().stream().collect(Collectors.groupingBy(RecallRecount::scene)).forEach((scene, ofScene) -> {
            List<Map<String, Double>> users = new ArrayList<>();
            Map<String, Double> hot = new TreeMap<>();
            for (List<RecountMessage> own : ofScene.stream()
                    .collect(Collectors.groupingBy(event -> event.text("userId")))
                    .values()) {
                Map<String, Double> weights = new HashMap<>();
                for (String item : own.stream()
                        .map(event -> event.text("itemId"))
                        .distinct()
                        .limit(cap)
                        .toList()) {
                    List<RecountMessage> onItem = own.stream()
                            .filter(event -> event.text("itemId").equals(item))
                            .toList();
                    double weight = onItem.stream()
                            .mapToDouble(RecallRecount::weight)
                            .max()
                            .orElseThrow();
                    weights.put(item, weight);
                    hot.merge(
                            item,
                            weight
                                    / (1
                                            + (interest().get(0).time()
                                                            - onItem.get(0).time())
                                                    / 604_800.0),
                            Double::sum);
                }
                users.add(weights);
            }
            sets.put("hot:{" + scene + "}", hot);
            for (String first : hot.keySet()) {
                for (String second : hot.keySet()) {
                    long shared = users.stream()
                            .filter(user -> user.containsKey(first) && user.containsKey(second))
                            .count();
                    if (shared > 0 && !first.equals(second)) {
                        double cosine = dot(users, first, second)
                                / Math.sqrt(dot(users, first, first) * dot(users, second, second));
                        sets.computeIfAbsent("item-cf-i2i:{" + first + "}:" + scene, key -> new TreeMap<>())
                                .put(second, cosine * shared / (shared + shrinkage));
                    }
                }
            }
        });
        return sets;
    }

    private static double dot(List<Map<String, Double>> users, String first, String second) {
        return users.stream()
                .mapToDouble(
                        user -> user.getOrDefault(first, 0.0) * user.getOrDefault(second, 0.0) / Math.sqrt(user.size()))
                .sum();
    }

    private List<RecountMessage> interest() {
        return events.stream()
                .filter(event -> weight(event) > 0 && !deleted.contains(event.text("itemId")))
                .toList();
    }

    private static Stream<String> bestFirst(Map<String, Double> scores) {
        return new TreeMap<>(scores)
                .entrySet().stream()
                        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
                        .map(Map.Entry::getKey);
    }

    private static Stream<JsonNode> each(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }

    private static double weight(RecountMessage event) {
        return Map.of("expose", 0.0, "dislike", 0.0, "collect", 3.0, "buy", 5.0).getOrDefault(type(event), 1.0);
    }

    private static String type(RecountMessage event) {
        return event.text("type").equalsIgnoreCase("dislike")
                ? "dislike"
                : event.data().path("type").asText("null");
    }

    private static String scene(RecountMessage event) {
        return event.data().path("scene").asText("null");
    }
}
