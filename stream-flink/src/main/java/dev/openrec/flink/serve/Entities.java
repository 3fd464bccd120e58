package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.Event;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.flink.job.EventStep;
import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.stream.records.Records;
import dev.openrec.stream.records.Serving;
import dev.openrec.stream.records.Settlement;
import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.records.TargetKeys;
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
final class Entities implements Subject, Records {
    private static final String SERVED = "served";
    /** Of the steps and set members that are in memory as cells at once. */
    private static final int MOST_IN_A_TURN = 1000;

    private final Catalog catalog;
    private final Tiling tiling;
    private final Clock clock;
    private final ListState<Long> newestOfEachTask;
    /** The records that stand for something in Redis, in the order that they are published. */
    private final MapState<byte[], byte[]> served;

    private final MapState<byte[], byte[]> cells;
    private long newestCounted;

    Entities(StateInitializationContext state, Catalog catalog, Tiling tiling, Clock clock) throws Exception {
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
    public String roll() {
        return SERVED;
    }

    @Override
    public void take(String key, List<byte[]> changes, Consumer<Target> marks) throws Exception {
        EntityKind kind = ParcelKeys.kindIn(key);
        long newestBefore = newestCounted;
        Entity settling = null;
        Settlement settlement = null;
        long load = 0;
        for (byte[] change : changes) {
            for (ByteReader steps = new ByteReader(change); steps.hasMore(); ) {
                EventStep step = EventStep.read(steps);
                Event event = step.event();
                Entity entity = new Entity(kind, requireNonNull(kind.idIn(event)));
                if (settlement == null || !entity.equals(settling) || load >= MOST_IN_A_TURN) {
                    finish(settlement);
                    settlement = Settlement.alone(this, catalog, entity);
                    settling = entity;
                    load = 0;
                    marks.accept(new Target.OfEntity(entity));
                }
                settlement.take(event, step.inSets(), step.inCounts());
                load += 1L + event.disliked().size();
                newestCounted = step.inCounts() > 0 ? Math.max(newestCounted, event.time()) : newestCounted;
                if (kind == EntityKind.USER) {
                    Target.membersNamedBy(event, marks);
                }
            }
        }
        finish(settlement);
        if (newestCounted > newestBefore) {
            newestOfEachTask.update(List.of(newestCounted));
        }
    }

    @Override
    public void publish(String key, List<Target> inOrder, boolean live, Sink sink) {
        inOrder.forEach(target -> publish(target, sink));
    }

    @Override
    public void publishWhole(String key, Sink sink) throws Exception {
        if (ParcelKeys.kindIn(key) != EntityKind.USER) {
            publish(key, snapshotsOf(key), false, sink);
            return;
        }
        for (Map.Entry<byte[], byte[]> record : served.entries()) {
            publish(TargetKeys.served(record.getKey(), record.getValue()), sink);
        }
    }

    @Override
    public List<Target> snapshotsOf(String key) throws Exception {
        EntityKind kind = ParcelKeys.kindIn(key);
        if (kind != EntityKind.USER) {
            return List.of(new Target.OfEntity(new Entity(kind, ParcelKeys.idIn(key))));
        }
        return StreamSupport.stream(served.keys().spliterator(), false)
                .takeWhile(record -> record[0] == Space.ENTITIES.tag)
                .map(record -> TargetKeys.read(new ByteReader(record)))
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

    private void publish(Target target, Sink sink) {
        // The resolver has counted events by another machine's clock, which may be ahead of this one.
        Serving serving = Serving.of(
                target,
                this,
                catalog,
                AsOf.Now.counting(newestCounted, clock.instant().getEpochSecond()),
                tiling);
        serving.writes().forEach(sink::add);
        if (serving.expires()) {
            sink.renew();
        }
    }

    private MapState<byte[], byte[]> mapFor(byte[] key) {
        return key[0] == Space.ENTITIES.tag || key[0] == Space.PAIRS.tag ? served : cells;
    }

    private static void finish(@Nullable Settlement settlement) {
        if (settlement != null) {
            settlement.finish(0);
        }
    }
}
