package dev.openrec.core.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.feature.CatalogStamp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot read from Redis, which openrec or another writer may have produced, for comparison with a computed one.
 * Its time buckets are parsed only when they are compared.
 */
public final class ParsedRedisSnapshot {
    static final String AS_OF_TIME = "asOfTime";
    static final String STATS = "recentEventStats";
    static final String COUNTS = "recentEventTimeCounts";
    static final String EXACT_UNTIL = "exactUntil";
    static final String CUSTOM_FEATURES = "customFeatures";
    static final String CUSTOM_FEATURES_SHA256 = "customFeaturesSha256";
    static final String EVENT_COUNT = "eventCount";
    public static final List<String> FEATURE_GROUPS = List.of("features", "stringFeatures", CUSTOM_FEATURES);
    private static final List<String> BUCKETS = List.of(COUNTS, STATS);
    private static final Pattern REVISION = Pattern.compile("\\{\\s*\"revision\"\\s*:\\s*([0-9]{1,18})");

    /** Jackson's limits on names are lifted, because names include users' actions and every active second. */
    public static final ObjectMapper JSON = JsonMapper.builder(JsonFactory.builder()
                    .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
                    .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNameLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private final byte[] json;
    private final ObjectNode head;
    private final Map<String, Integer> bucketsAt;

    private ParsedRedisSnapshot(byte[] json, ObjectNode head, Map<String, Integer> bucketsAt) {
        this.json = json;
        this.head = head;
        this.bucketsAt = bucketsAt;
    }

    /** Returns empty unless the bytes are a JSON object with an {@code asOfTime}. */
    public static Optional<ParsedRedisSnapshot> parse(byte[] json) {
        ObjectNode head = JSON.createObjectNode();
        Map<String, Integer> bucketsAt = new HashMap<>();
        try (JsonParser parser = JSON.createParser(json)) {
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                return Optional.empty();
            }
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                if (parser.nextToken() == JsonToken.START_OBJECT && BUCKETS.contains(name)) {
                    bucketsAt.put(name, (int) parser.currentTokenLocation().getByteOffset());
                    parser.skipChildren();
                } else {
                    head.set(name, JSON.readTree(parser));
                }
            }
            boolean whole =
                    parser.nextToken() == null && head.path(AS_OF_TIME).isNumber() && !bucketsAt.containsValue(-1);
            return whole ? Optional.of(new ParsedRedisSnapshot(json, head, bucketsAt)) : Optional.empty();
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    public long asOfTime() {
        return head.path(AS_OF_TIME).asLong();
    }

    /**
     * Returns the last second at which a tiled snapshot gives exact window sums; empty if the snapshot is not tiled.
     */
    public OptionalLong exactUntil() {
        JsonNode until = head.path(EXACT_UNTIL);
        return until.isNumber() ? OptionalLong.of(until.asLong()) : OptionalLong.empty();
    }

    /** Whether the snapshot is tiled and its {@link #exactUntil} is before {@code now}. */
    public boolean hasExpiredBy(long now) {
        return exactUntil().orElse(now) < now;
    }

    /** Reads the revision from the start of the JSON. Only snapshots that openrec wrote have one. */
    public static OptionalLong revisionIn(byte[] json) {
        Matcher start = REVISION.matcher(new String(json, 0, Math.min(json.length, 64), UTF_8));
        return start.lookingAt() ? OptionalLong.of(Long.parseLong(start.group(1))) : OptionalLong.empty();
    }

    /**
     * Returns the event count of each bucket, by the bucket's first second. Keys that are not timestamps are skipped.
     */
    NavigableMap<Long, Long> eventCounts() {
        NavigableMap<Long, Long> counts = new TreeMap<>();
        if (bucketsAt.containsKey(COUNTS)) {
            offsetsIn(COUNTS).forEach((second, offset) -> {
                if (BucketSumsByTile.isSecond(second)) {
                    counts.put(Long.parseLong(second), valueAt(offset).asLong());
                }
            });
        }
        return counts;
    }

    /** Returns the feature {@code event_count} or a custom entity's count, or -1 if the snapshot has neither. */
    long eventCount() {
        return head.at("/features/event_count").asLong(head.path(EVENT_COUNT).asLong(-1));
    }

    /** Returns the tiling for computing the expected snapshot, whichever bucket budget the writer had. */
    public TilingPolicy tiling() {
        return exactUntil().isPresent() ? new TilingPolicy.Coarsest(exactUntil().getAsLong()) : TilingPolicy.NEVER;
    }

    public boolean hasRecentStats() {
        return bucketsAt.containsKey(STATS);
    }

    /** Returns the catalog stamp. A missing version is 0, and a missing hash is "". */
    public CatalogStamp stamp() {
        return new CatalogStamp(
                head.path("catalogVersion").asInt(),
                head.path("catalogSha256").asText(""),
                head.path(CUSTOM_FEATURES_SHA256).asText(""));
    }

    /** Returns the names of all features. */
    public Set<String> columns() {
        Set<String> names = new LinkedHashSet<>();
        FEATURE_GROUPS.forEach(group -> head.path(group).fieldNames().forEachRemaining(names::add));
        return names;
    }

    /**
     * Lists the differences from {@code expected}, which must have been computed with this snapshot's {@link #tiling}.
     * Buckets are compared only if everything else matches, and tiled buckets are compared by their sums.
     */
    public List<SnapshotDifference> differencesFrom(Snapshot expected) {
        byte[] wanted = expected.json();
        int revisionEnd = json.length - wanted.length + 1;
        if (revisionEnd > 0 && Arrays.equals(json, revisionEnd, json.length, wanted, 1, wanted.length)) {
            return List.of();
        }
        ParsedRedisSnapshot parsedExpected = parse(wanted).orElseThrow();
        SnapshotValueComparison comparison =
                head.has("revision") ? SnapshotValueComparison.EXACT : SnapshotValueComparison.TOLERANT;
        List<SnapshotDifference> differences = new ArrayList<>();
        for (Map.Entry<String, JsonNode> field : parsedExpected.head.properties()) {
            differences.addAll(comparison.differences(field.getKey(), head.path(field.getKey()), field.getValue()));
        }
        if (head.has(CUSTOM_FEATURES) && !parsedExpected.head.has(CUSTOM_FEATURES)) {
            differences.add(new SnapshotDifference(CUSTOM_FEATURES, "an object", SnapshotDifference.ABSENT));
        }
        for (String name : BUCKETS) {
            if (differences.isEmpty() && parsedExpected.bucketsAt.containsKey(name)) {
                compareBuckets(name, parsedExpected, expected.tiles(), comparison)
                        .ifPresent(differences::add);
            }
        }
        return differences;
    }

    /**
     * Compares buckets by key, since writers order them differently. There can be millions, so only the first
     * difference is returned.
     */
    private Optional<SnapshotDifference> compareBuckets(
            String name,
            ParsedRedisSnapshot expected,
            @Nullable TileBoundaries tiles,
            SnapshotValueComparison comparison) {
        if (!bucketsAt.containsKey(name)) {
            return Optional.of(new SnapshotDifference(name, SnapshotDifference.ABSENT, "its buckets"));
        }
        Map<String, Integer> storedOffsets = offsetsIn(name);
        Map<String, Integer> expectedOffsets = expected.offsetsIn(name);
        Function<String, JsonNode> storedBucket = second -> valueAt(storedOffsets.get(second));
        Function<String, JsonNode> expectedBucket = second -> expected.valueAt(expectedOffsets.get(second));
        if (tiles == null) {
            Stream<String> surplus = storedOffsets.keySet().stream().filter(not(expectedOffsets::containsKey));
            Stream<String> seconds = Stream.concat(expectedOffsets.keySet().stream(), surplus);
            return comparison.firstDifference(name, seconds, storedBucket, expectedBucket);
        }
        BucketSumsByTile sums = new BucketSumsByTile(tiles);
        storedOffsets.keySet().forEach(second -> sums.add(second, storedBucket.apply(second)));
        Set<String> starts = new TreeSet<>(expectedOffsets.keySet());
        starts.addAll(sums.tileStarts());
        return comparison.firstDifference(
                name, starts.stream(), start -> sums.sumAt(start, expectedBucket.apply(start)), expectedBucket);
    }

    private Map<String, Integer> offsetsIn(String buckets) {
        int start = requireNonNull(bucketsAt.get(buckets));
        Map<String, Integer> offsets = new HashMap<>();
        try (JsonParser parser = JSON.createParser(json, start, json.length - start)) {
            parser.nextToken();
            for (String second = parser.nextFieldName(); second != null; second = parser.nextFieldName()) {
                parser.nextToken();
                offsets.put(second, start + (int) parser.currentTokenLocation().getByteOffset());
                parser.skipChildren();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return offsets;
    }

    private JsonNode valueAt(@Nullable Integer offset) {
        if (offset == null) {
            return MissingNode.getInstance();
        }
        // Jackson refuses a top-level number that is followed by a comma or brace, so find where the number ends.
        int end = json[offset] == '{' || json[offset] == '[' || json[offset] == '"' ? json.length : offset;
        while (end < json.length && json[end] != ',' && json[end] != '}') {
            end++;
        }
        try {
            return JSON.readTree(json, offset, end - offset);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
