package dev.openrec.serving.redis;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.client.EntityFeatures;
import dev.openrec.client.FeatureClient;
import dev.openrec.client.FeatureReadException;
import dev.openrec.client.FeatureRequest;
import dev.openrec.client.FeatureStatus;
import dev.openrec.client.UnknownNameException;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.snapshot.FeatureValueJson;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gives a stored snapshot the values that a {@link FeatureClient} reads now, for showing it to a user. */
public final class CurrentSnapshot {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    private CurrentSnapshot() {}

    /**
     * Returns the JSON with the current {@code asOfTime} and values. It gains the {@code storedAsOfTime}, and lists under {@code
     * notCurrent} any features whose values could not be made current.
     *
     * @throws IOException if the snapshot is damaged
     */
    public static byte[] of(byte[] stored, EntityRef entity, RedisAddress redis, Clock clock) throws IOException {
        SnapshotForDisplay parsed = SnapshotForDisplay.parse(stored);
        Instant now = clock.instant();
        EntityFeatures current = read(entity, redis, now);
        ObjectNode json = (ObjectNode) ParsedRedisSnapshot.JSON.readTree(stored);

        List<String> notCurrent = new ArrayList<>();
        for (String group : ParsedRedisSnapshot.FEATURE_GROUPS) {
            for (Map.Entry<String, JsonNode> feature : json.path(group).properties()) {
                String name = feature.getKey();
                if (current == null || !current.featureNames().contains(name)) {
                    notCurrent.add(name);
                    continue;
                }
                if (current.changesWithTime(name) && current.asOf(name).isPresent()) {
                    feature.setValue(ParsedRedisSnapshot.JSON.readTree(FeatureValueJson.of(current.value(name))));
                }
                if (current.status(name) != FeatureStatus.CURRENT) {
                    notCurrent.add(name);
                }
            }
        }
        json.put("asOfTime", Math.max(now.getEpochSecond(), parsed.asOfTime()))
                .put("storedAsOfTime", parsed.asOfTime());
        notCurrent.forEach(name -> json.withArrayProperty("notCurrent").add(name));
        return ParsedRedisSnapshot.JSON
                .writer()
                .with(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                .writeValueAsBytes(json);
    }

    /** Returns null if the definitions in Redis no longer have the entity's kind. */
    private static @Nullable EntityFeatures read(EntityRef entity, RedisAddress redis, Instant now) {
        String kind = entity.kind().name();
        try (FeatureClient client = FeatureClient.builder(redis)
                .timeout(TIMEOUT)
                .clock(Clock.fixed(now, ZoneOffset.UTC))
                .build()) {
            return client.read(FeatureRequest.of(kind, List.of(entity.id()))).entity(kind, entity.id());
        } catch (UnknownNameException removedKind) {
            return null;
        } catch (FeatureReadException e) {
            throw (OpenrecException) requireNonNull(e.getCause());
        }
    }
}
