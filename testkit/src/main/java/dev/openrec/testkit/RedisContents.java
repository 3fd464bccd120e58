package dev.openrec.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A copy of the strings and sorted sets that a Redis serves, without openrec's internal keys. */
public record RedisContents(Map<String, String> strings, Map<String, Map<String, Double>> sets) {
    public static RedisContents by(RedisServer redis) {
        Map<String, String> strings = new TreeMap<>();
        Stream.of("feature:*", "user:*", "item:*", "mutation:*")
                .forEach(pattern -> strings.putAll(redis.strings(pattern)));
        Map<String, Map<String, Double>> sets = new TreeMap<>(redis.sortedSets("event:*"));
        sets.putAll(redis.sortedSets("new:*"));
        return new RedisContents(strings, sets);
    }

    public Map<String, JsonNode> snapshots() {
        return SnapshotAssertions.byEntity(
                List.copyOf(under(strings, "feature:").values()));
    }

    /** The {@code user:}, {@code item:} and {@code mutation:} keys. */
    public Map<String, String> profiles() {
        return under(strings, "user:", "item:", "mutation:");
    }

    /** Asserts that all contents match the recount. {@code messages} gives the messages of each entity type. */
    public void assertIsRecountOf(
            Function<String, List<String>> messages, long clock, int newMaxItems, String context) {
        assertIsRecountOf(messages, new FeatureRecount(messages.apply("event")), clock, newMaxItems, context);
    }

    /** Takes the expected snapshots from {@code features}, which may recount another catalog than the built-in one. */
    public void assertIsRecountOf(
            Function<String, List<String>> messages,
            FeatureRecount features,
            long clock,
            int newMaxItems,
            String context) {
        Map<String, JsonNode> snapshots = snapshots();
        List<String> events = messages.apply("event");
        SnapshotAssertions.assertSame(snapshots, features.asPublished(snapshots, clock), context);
        Map<String, String> profiles = new TreeMap<>(ServingRecount.profiles("user", messages.apply("user")));
        profiles.putAll(ServingRecount.profiles("item", messages.apply("item")));
        assertThat(profiles()).as(context).isEqualTo(profiles);
        assertThat(under(sets, "event:")).as(context).isEqualTo(ServingRecount.eventSets(events));
        assertThat(under(sets, "new:"))
                .as(context)
                .isEqualTo(ServingRecount.newSets(messages.apply("item"), newMaxItems));
    }

    private static <V> Map<String, V> under(Map<String, V> keys, String... prefixes) {
        Map<String, V> some = new TreeMap<>(keys);
        some.keySet().removeIf(key -> Stream.of(prefixes).noneMatch(key::startsWith));
        return some;
    }
}
