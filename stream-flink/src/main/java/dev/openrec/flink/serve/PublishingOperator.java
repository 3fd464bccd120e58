package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.Rounds;
import dev.openrec.stores.redis.Lane;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.records.Serving;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Vitals;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Gives a {@link Publisher} Flink's state, timers, watermarks and checkpoints. */
public final class PublishingOperator extends AbstractStreamOperator<Parcel>
        implements OneInputStreamOperator<Parcel, Parcel>, BoundedOneInput, Triggerable<String, VoidNamespace> {
    private static final long TICK_MILLIS = 20;

    private final JobSpec spec;
    private final Group group;
    private transient @Nullable Publisher publisher;
    private transient @Nullable InternalTimerService<VoidNamespace> renewals;
    private transient boolean hadInput;
    private transient boolean ended;

    public PublishingOperator(JobSpec spec, Group group) {
        this.spec = spec;
        this.group = group;
    }

    @Override
    public void initializeState(StateInitializationContext state) throws Exception {
        StreamRequest request = spec.request();
        Catalog catalog = spec.catalog();
        Context context = spec.contextFor(getMetricGroup(), countsOfGroup());
        Subject subject = switch (group) {
            case ENTITIES ->
                new Entities(state, catalog, request.policy().shape().tiling(), context.clock());
            case PROFILES -> new Profiles(state.getKeyedStateStore());
            case SCENES ->
                new Scenes(state.getKeyedStateStore(), request.policy().shape().newItems());
            case ROWS -> new Rows(state.getKeyedStateStore());
        };
        TaskInfo task = getRuntimeContext().getTaskInfo();
        LaneOutlet outlet = new LaneOutlet(
                context,
                () -> new Lane(
                        request.redis(),
                        group.toString(),
                        task.getIndexOfThisSubtask(),
                        task.getNumberOfParallelSubtasks(),
                        request.policy().servingSettings(catalog)),
                () -> Optional.ofNullable(group == Group.ROWS ? request.rows() : null));
        publisher = new Publisher(
                new ThisTask(),
                subject,
                new Debts(getKeyedStateBackend(), state.getKeyedStateStore(), subject.roll()),
                outlet,
                // A scene's changes have waited as profiles already.
                group == Group.SCENES ? Duration.ofMillis(TICK_MILLIS) : spec.flushInterval(),
                JobSpec.bufferBytes(getRuntimeContext()));
    }

    @Override
    public void open() {
        renewals = getInternalTimerService("renewals", VoidNamespaceSerializer.INSTANCE, this);
        tickIn(TICK_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<Parcel> element) throws Exception {
        hadInput = true;
        publisher().take(element.getValue());
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark) throws Exception {
        if (Rounds.isRound(watermark.getTimestamp())) {
            publisher().endRound(watermark.getTimestamp());
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) throws Exception {
        publisher().renew(timer.getKey());
    }

    @Override
    public void onEventTime(InternalTimer<String, VoidNamespace> timer) {
        throw new IllegalStateException("No timer is set in event time");
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        publisher().flush();
    }

    @Override
    public void snapshotState(StateSnapshotContext checkpoint) {
        publisher().checkpointAt(checkpoint.getCheckpointTimestamp());
    }

    @Override
    public void endInput() throws Exception {
        ended = true;
        publisher().flush();
    }

    @Override
    public void close() throws Exception {
        try (Publisher closing = publisher) {
            super.close();
        }
    }

    private Vitals.Count[] countsOfGroup() {
        return switch (group) {
            case ENTITIES -> new Vitals.Count[] {Vitals.Count.SNAPSHOTS};
            case ROWS -> new Vitals.Count[] {Vitals.Count.HBASE_ROWS, Vitals.Count.HBASE_KEYS_TOO_LONG};
            case PROFILES, SCENES -> new Vitals.Count[0];
        };
    }

    /** While input keeps coming, publishing gets at most half of the time: each snapshot then serves more of it. */
    private void tickIn(long millis) {
        var timers = getProcessingTimeService();
        var unused = timers.registerTimer(timers.getCurrentProcessingTime() + millis, due -> {
            if (!ended) {
                long start = System.nanoTime();
                boolean more = publisher().work();
                long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                tickIn(hadInput ? Math.max(TICK_MILLIS, took) : more ? 0 : TICK_MILLIS);
                hadInput = false;
            }
        });
    }

    private Publisher publisher() {
        return requireNonNull(publisher);
    }

    private final class ThisTask implements Publisher.Task {
        @Override
        public void select(String key) {
            setCurrentKey(key);
        }

        /** A key's renewals have fixed times, so that it has one timer however often it is published. */
        @Override
        public void setRenewalTimer(String key) {
            long now = getProcessingTimeService().getCurrentProcessingTime();
            long pace = Serving.RENEW_TILES.toMillis();
            requireNonNull(renewals)
                    .registerProcessingTimeTimer(
                            VoidNamespace.INSTANCE, now + pace - Math.floorMod(now + key.hashCode(), pace));
        }

        @Override
        public void emit(Parcel parcel) {
            output.collect(new StreamRecord<>(parcel));
        }

        @Override
        public void endRound(long round) {
            output.emitWatermark(new org.apache.flink.streaming.api.watermark.Watermark(round));
        }
    }
}
