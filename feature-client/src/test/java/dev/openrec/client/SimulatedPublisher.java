package dev.openrec.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.openrec.core.compact.CompactSnapshot;
import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyWrites;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateStore;
import java.nio.ByteBuffer;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import redis.clients.jedis.Jedis;

/**
 * Publishes a history to a real Redis as a stream does, on a clock that the test moves. The snapshots and their renewal times
 * come from the code that both engines use.
 */
final class SimulatedPublisher extends Clock implements StateStore {
    private final Catalog catalog;
    private final TilingPolicy tiling;
    private final Jedis redis;
    private final Map<ByteBuffer, byte[]> state = new HashMap<>();
    private final Map<EntityRef, Long> renewalTimes = new LinkedHashMap<>();
    private final List<Long> eventTimes = new ArrayList<>();
    private long now;
    private long snapshotsBuilt;

    /** Publishes every entity at {@code start}.  Every event must count by then. */
    SimulatedPublisher(Catalog catalog, TilingPolicy tiling, Jedis redis, List<String> messages, long start)
            throws Exception {
        this.catalog = catalog;
        this.tiling = tiling;
        this.redis = redis;
        this.now = start;
        Map<String, Mutation.OfEvent> winners = new HashMap<>();
        for (String message : messages) {
            Mutation.OfEvent mutation = (Mutation.OfEvent) catalog.projection()
                    .apply(Message.parse(message.getBytes(UTF_8), EntityType.EVENT))
                    .mutation();
            EntityRef.namedBy(mutation.event()).forEach(entity -> renewalTimes.put(entity, start));
            winners.merge(mutation.identity(), mutation, (a, b) -> b.version().supersedes(a.version()) ? b : a);
        }
        List<Event> live = winners.values().stream()
                .filter(winner -> !winner.version().deleted())
                .map(Mutation.OfEvent::event)
                .toList();
        live.forEach(event -> eventTimes.add(event.time()));
        for (EntityRef entity : renewalTimes.keySet()) {
            EntityStateUpdater update = EntityStateUpdater.standalone(this, catalog, entity);
            live.stream()
                    .filter(event -> EntityRef.namedBy(event).contains(entity))
                    .forEach(event -> update.apply(event, EventDelta.ADD_TO_COUNTS));
            update.finish(0);
        }
        PublishedDefinitions definitions = PublishedDefinitions.of(catalog);
        String field = RedisKeys.definitionsField(definitions.id());
        redis.hset(
                RedisKeys.DEFINITIONS,
                Map.of(
                        RedisKeys.CURRENT_DEFINITIONS,
                        field,
                        field,
                        new ObjectMapper().writeValueAsString(definitions)));
        renewUpTo(start);
    }

    static Catalog withCustomFeatures(Catalog catalog, JsonNode definitions) {
        CustomFeatureCompiler compiler = new CustomFeatureCompiler(catalog, new CustomFeatureDefinitions(definitions));
        assertThat(compiler.mistakes()).isEmpty();
        return compiler.catalog();
    }

    /** Moves the clock, and makes the renewals of the last hour on the way. An earlier one is made late, as after a restart. Only the last one of each entity is sent to Redis. */
    void renewUpTo(long time) {
        renewalTimes.replaceAll((entity, due) -> {
            DirtyKeyWrites last = null;
            long next = Math.max(due, time - 3600);
            for (; next <= time; next = last.renewalTime()) {
                last = DirtyKeyWrites.of(
                        new DirtyKey.OfEntity(entity), this, catalog, new AsOfTime.Now(next), tiling, Retention.NONE);
                assertThat(last.renewalTime()).isGreaterThan(next);
                snapshotsBuilt++;
            }
            if (last != null) {
                RedisWrite.OfSnapshot write =
                        (RedisWrite.OfSnapshot) last.writes().get(0);
                redis.mset(
                        RedisKeys.snapshot(entity).getBytes(UTF_8), Snapshot.withRevision(write.json(), time * 1000),
                        RedisKeys.compactSnapshot(entity).getBytes(UTF_8),
                                CompactSnapshot.withRevision(write.compact(), time * 1000));
            }
            return next;
        });
        now = time;
    }

    /** Moves the clock as if the stream had stopped. */
    void skipTo(long time) {
        now = time;
    }

    long snapshotsBuilt() {
        return snapshotsBuilt;
    }

    boolean hasRenewalsLeft() {
        return renewalTimes.values().stream().anyMatch(time -> time != DirtyKeyWrites.NEVER);
    }

    /** Returns the last second in which each event is in each window, and the second after it, from now on. */
    SortedSet<Long> edgesOf(List<Duration> windows) {
        SortedSet<Long> edges = new TreeSet<>(List.of(now));
        eventTimes.forEach(time -> windows.forEach(
                window -> edges.addAll(List.of(time + window.toSeconds(), time + window.toSeconds() + 1))));
        return edges.tailSet(now);
    }

    List<EntityRef> entities() {
        return List.copyOf(renewalTimes.keySet());
    }

    FeatureRequest requestForEverything() {
        FeatureRequest request = FeatureRequest.empty();
        for (EntityKind kind : catalog.kinds()) {
            request = request.and(
                    kind.name(),
                    entities().stream()
                            .filter(entity -> entity.kind().equals(kind))
                            .map(EntityRef::id)
                            .toList());
        }
        return request;
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochSecond(now);
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
    }

    @Override
    public byte[] get(byte[] key) {
        byte[] value = state.get(ByteBuffer.wrap(key));
        return value == null ? null : value.clone();
    }

    @Override
    public void put(byte[] key, byte[] value) {
        state.put(ByteBuffer.wrap(key), value);
    }

    @Override
    public void remove(byte[] key) {
        state.remove(ByteBuffer.wrap(key));
    }
}
