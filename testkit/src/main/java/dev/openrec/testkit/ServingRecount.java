package dev.openrec.testkit;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A slow, independent computation of the profiles, sets and HBase rows that a list of messages should produce. */
public final class ServingRecount {
    private ServingRecount() {}

    /** The {@code user:} or {@code item:} keys, and their {@code mutation:} keys. */
    public static Map<String, String> profiles(String entityType, List<String> messages) {
        Map<String, String> keys = new TreeMap<>();
        for (RecountMessage winner : RecountMessage.winners(RecountMessage.valid(entityType, messages))) {
            String key = entityType + ":{" + winner.identity() + "}";
            keys.put("mutation:" + key, winner.occurredAt() + ":" + (winner.deleted() ? 1 : 0));
            if (!winner.deleted()) {
                keys.put(key, winner.data().toString());
            }
        }
        return keys;
    }

    /** Returns the expected rows of an HBase table. In each envelope, only a Kafka position may follow the data. */
    public static Map<String, String> rows(String entityType, List<String> messages) {
        Map<String, String> rows = new TreeMap<>();
        for (RecountMessage winner : RecountMessage.live(RecountMessage.valid(entityType, messages))) {
            String key = winner.text(entityType.equals("event") ? "eventId" : "id");
            if (key.isBlank()) {
                key = Stream.of("time", "userId", "itemId", "scene", "type", "traceId")
                        .map(winner::text)
                        .collect(Collectors.joining("#"));
            }
            rows.put(
                    key,
                    winner.line()
                            .replaceFirst("^\\{\"schemaVersion\".*?\"data\":(.*})(,\"kafkaTimestamp\".*)?}$", "$1"));
        }
        return rows;
    }

    public static Map<String, Map<String, Double>> eventSets(List<String> messages) {
        Map<String, Map<String, Double>> sets = new TreeMap<>();
        for (RecountMessage event : RecountMessage.live(RecountMessage.valid("event", messages))) {
            boolean dislike = event.text("type").equalsIgnoreCase("dislike");
            String key = "event:{%s}:%s:%s"
                    .formatted(
                            event.text("userId"),
                            event.data().path("scene").asText("null"),
                            dislike ? "dislike" : event.data().path("type").asText("null"));
            for (String member : dislike ? disliked(event.text("value")) : List.of(event.text("itemId"))) {
                sets.computeIfAbsent(key, k -> new TreeMap<>()).merge(member, (double) event.time(), Math::max);
            }
        }
        return sets;
    }

    public static Map<String, Map<String, Double>> newSets(List<String> itemMessages, int maxItems) {
        Map<String, Map<String, Double>> sets = new TreeMap<>();
        List<RecountMessage> newestFirst = RecountMessage.live(RecountMessage.valid("item", itemMessages)).stream()
                .filter(item -> !item.text("scene").isBlank())
                .sorted(Comparator.comparing(ServingRecount::pubTime)
                        .thenComparing(RecountMessage::identity)
                        .reversed())
                .toList();
        for (RecountMessage item : newestFirst) {
            Map<String, Double> set = sets.computeIfAbsent("new:{" + item.text("scene") + "}", k -> new TreeMap<>());
            if (set.size() < maxItems) {
                set.put(item.identity(), pubTime(item));
            }
        }
        return sets;
    }

    private static Double pubTime(RecountMessage item) {
        return RecountMessage.seconds(item.text("pubTime"))
                .map(BigDecimal::valueOf)
                .or(() -> RecountMessage.amount(item.text("pubTime")))
                .orElse(BigDecimal.ZERO)
                .doubleValue();
    }

    static List<String> disliked(String value) {
        List<String> members = new ArrayList<>();
        try {
            JsonNode parts = TestJson.parse(value);
            members.add("id:" + parts.path("id").asText().trim());
            members.add("category:" + parts.path("category").asText().trim());
            parts.path("tags").forEach(tag -> members.add("tag:" + tag.asText().trim()));
        } catch (UncheckedIOException e) {
            return List.of();
        }
        members.removeAll(List.of("id:", "category:", "tag:"));
        return members;
    }
}
