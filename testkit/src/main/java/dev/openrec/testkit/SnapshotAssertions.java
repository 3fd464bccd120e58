package dev.openrec.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Assertions on snapshots. Whole numbers must match exactly, and other numbers to a relative 1e-9. A tiled snapshot
 * must give the same window sums as the expected single-second buckets.
 */
public final class SnapshotAssertions {
    private static final ObjectMapper TREES = new ObjectMapper();

    private SnapshotAssertions() {}

    /** Indexes snapshots by keys such as {@code user:u1}, as {@link FeatureRecount} does. */
    public static Map<String, JsonNode> byEntity(List<String> jsonLines) {
        return jsonLines.stream()
                .map(TestJson::parse)
                .collect(Collectors.toMap(
                        json -> json.path("entityType").asText() + ":"
                                + json.path("entityId").asText(),
                        json -> json));
    }

    public static void assertSame(Map<String, JsonNode> actual, Map<String, JsonNode> expected, String context) {
        assertThat(new TreeSet<>(actual.keySet())).as(context).isEqualTo(new TreeSet<>(expected.keySet()));
        assertCovers(actual, expected, context);
    }

    /** As {@link #assertSame}, except that an entity without events need not be among the expected. */
    public static void assertCovers(Map<String, JsonNode> actual, Map<String, JsonNode> expected, String context) {
        assertThat(expected).as(context).isNotEmpty();
        assertThat(actual.keySet()).as(context).containsAll(expected.keySet());
        actual.forEach((key, snapshot) -> {
            JsonNode wanted = expected.get(key);
            if (wanted == null) {
                snapshot.path("features")
                        .forEach(value -> assertThat(value.asDouble()).as(key).isZero());
                return;
            }
            boolean tiled = snapshot.has("exactUntil") && !wanted.has("exactUntil");
            for (Map.Entry<String, JsonNode> field : wanted.properties()) {
                if (!tiled || !field.getKey().startsWith("recentEvent")) {
                    compare(
                            snapshot.path(field.getKey()),
                            field.getValue(),
                            context + " " + key + " " + field.getKey());
                }
            }
            if (tiled) {
                compareTiles(snapshot, wanted, context + " " + key);
            }
        });
    }

    /** Returns a snapshot's features by name, each as a Double or a String. */
    public static Map<String, Object> featuresOf(JsonNode snapshot) {
        Map<String, Object> features = new HashMap<>();
        snapshot.path("features")
                .properties()
                .forEach(field -> features.put(field.getKey(), field.getValue().asDouble()));
        snapshot.path("stringFeatures")
                .properties()
                .forEach(field -> features.put(field.getKey(), field.getValue().asText()));
        return features;
    }

    public static void assertFeatures(Map<String, Object> actual, JsonNode snapshot, String context) {
        compare(TREES.valueToTree(actual), TREES.valueToTree(featuresOf(snapshot)), context);
    }

    private static void compareTiles(JsonNode tiled, JsonNode seconds, String where) {
        assertThat(seconds.path("recentEventTimeCounts").size()).as(where).isGreaterThan(4096);
        RankEngineRefreshSimulator found = new RankEngineRefreshSimulator(tiled);
        RankEngineRefreshSimulator wanted = new RankEngineRefreshSimulator(seconds);
        long until = tiled.path("exactUntil").asLong();
        long life = until - tiled.path("asOfTime").asLong();
        assertThat(life).as(where).isGreaterThanOrEqualTo(600);
        for (int step = 0; step <= 1000; step++) {
            found.assertSameAs(wanted, until - life * step / 1000, where);
        }
    }

    private static void compare(JsonNode actual, JsonNode expected, String where) {
        boolean same;
        if (expected.isObject()) {
            same = actual.isObject() && actual.size() == expected.size();
            for (Map.Entry<String, JsonNode> field : expected.properties()) {
                compare(actual.path(field.getKey()), field.getValue(), where + "." + field.getKey());
            }
        } else if (expected.isNumber()) {
            double wanted = expected.asDouble();
            double tolerance = wanted == Math.rint(wanted) && Math.abs(wanted) < 1e12 ? 0 : Math.abs(wanted) * 1e-9;
            same = actual.isNumber() && Math.abs(actual.asDouble() - wanted) <= tolerance;
        } else {
            same = actual.equals(expected);
        }
        if (!same) {
            throw new AssertionError(where + ": expected " + expected + " but was " + actual);
        }
    }
}
