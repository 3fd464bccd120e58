package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.flink.job.EventDelta;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.DirtyKeyWrites;
import dev.openrec.stream.state.EntityStateUpdate;
import dev.openrec.stream.state.StateKeyPrefix;
import dev.openrec.stream.state.StateStore;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/** Users, items and sessions: their cells, and a user's pairs, in map state. */
final class EntityStateHandler implements KeyedStateHandler, StateStore {
    private static final String SERVED = "served";
    /** Of the steps and set members that are in memory as cells at once. */
    private static final int MOST_IN_A_TURN = 1000;

    private final Catalog catalog;
    private final TilingPolicy tiling;
    private final Clock clock;
    private final ListState<Long> newestOfEachTask;
    /** The records that stand for something in Redis, in the order that they are published. */
    private final MapState<byte[], byte[]> served;

    private final MapState<byte[], byte[]> cells;
    private long newestCounted;

    EntityStateHandler(StateInitializationContext state, Catalog catalog, TilingPolicy tiling, Clock clock)
            throws Exception {
        this.catalog = catalog;
        this.tiling = tiling;
        this.clock = clock;
        served = OrderedBytes.map(state.getKeyedStateStore(), SERVED);
        cells = OrderedBytes.map(state.getKeyedStateStore(), "cells");
        newestOfEachTask = state.getOperatorStateStore()
                .getUnionListState(new ListStateDescriptor<>("newest", LongSerializer.INSTANCE));
        for (long time : newestOfEachTask.get()) {
            newestCounted = Math.max(newestCounted, time);
        }
        newestOfEachTask.update(List.of(newestCounted));
    }

    @Override
    public String keyStateName() {
        return SERVED;
    }

    @Override
    public void apply(String key, List<byte[]> changes, Consumer<DirtyKey> onDirty) throws Exception {
        EntityKind kind = FlinkRecordKeys.kindIn(key);
        long newestBefore = newestCounted;
        Entity settling = null;
        EntityStateUpdate update = null;
        long load = 0;
        for (byte[] change : changes) {
            for (ByteReader steps = new ByteReader(change); steps.hasMore(); ) {
                EventDelta step = EventDelta.read(steps);
                Event event = step.event();
                Entity entity = new Entity(kind, requireNonNull(kind.idIn(event)));
                if (update == null || !entity.equals(settling) || load >= MOST_IN_A_TURN) {
                    finish(update);
                    update = EntityStateUpdate.standalone(this, catalog, entity);
                    settling = entity;
                    load = 0;
                    onDirty.accept(new DirtyKey.OfEntity(entity));
                }
                update.apply(event, step.inSets(), step.inCounts());
                load += 1L + event.disliked().size();
                newestCounted = step.inCounts() > 0 ? Math.max(newestCounted, event.time()) : newestCounted;
                if (kind == EntityKind.USER) {
                    DirtyKey.membersNamedBy(event, onDirty);
                }
            }
        }
        finish(update);
        if (newestCounted > newestBefore) {
            newestOfEachTask.update(List.of(newestCounted));
        }
    }

    @Override
    public void write(String key, List<DirtyKey> dirtyKeys, Output output) {
        dirtyKeys.forEach(dirtyKey -> writeOne(dirtyKey, output));
    }

    @Override
    public void writeAll(String key, Output output) throws Exception {
        if (FlinkRecordKeys.kindIn(key) != EntityKind.USER) {
            write(key, snapshotsOf(key), output);
            return;
        }
        for (Map.Entry<byte[], byte[]> record : served.entries()) {
            writeOne(DirtyKeyCodec.ofServedRecord(record.getKey(), record.getValue()), output);
        }
    }

    @Override
    public List<DirtyKey> snapshotsOf(String key) throws Exception {
        EntityKind kind = FlinkRecordKeys.kindIn(key);
        if (kind != EntityKind.USER) {
            return List.of(new DirtyKey.OfEntity(new Entity(kind, FlinkRecordKeys.idIn(key))));
        }
        return StreamSupport.stream(served.keys().spliterator(), false)
                .takeWhile(record -> record[0] == StateKeyPrefix.ENTITIES.tag)
                .map(record -> DirtyKeyCodec.decode(new ByteReader(record)))
                .toList();
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return mapFor(key).get(key);
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
    }

    @Override
    public void put(byte[] key, byte[] value) {
        try {
            mapFor(key).put(key, value);
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
    }

    @Override
    public void remove(byte[] key) {
        try {
            mapFor(key).remove(key);
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
    }

    private void writeOne(DirtyKey dirtyKey, Output output) {
        // The resolver has counted events by another machine's clock, which may be ahead of this one.
        DirtyKeyWrites keyWrites = DirtyKeyWrites.of(
                dirtyKey,
                this,
                catalog,
                AsOf.Now.counting(newestCounted, clock.instant().getEpochSecond()),
                tiling);
        keyWrites.writes().forEach(output::add);
        if (keyWrites.expires()) {
            output.scheduleTileRenewal();
        }
    }

    private MapState<byte[], byte[]> mapFor(byte[] key) {
        return key[0] == StateKeyPrefix.ENTITIES.tag || key[0] == StateKeyPrefix.USER_ITEMS.tag ? served : cells;
    }

    private static void finish(@Nullable EntityStateUpdate update) {
        if (update != null) {
            update.finish(0);
        }
    }
}
