package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.InputEpochs;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.serving.redis.SubtaskRedisWriter;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.DirtyKeyWrites;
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

/** Gives a {@link SubtaskPublisher} Flink's state, timers, watermarks and checkpoints. */
public final class PublishingOperator extends AbstractStreamOperator<KeyedRecord>
        implements OneInputStreamOperator<KeyedRecord, KeyedRecord>,
                BoundedOneInput,
                Triggerable<String, VoidNamespace> {
    private static final long TICK_MILLIS = 20;

    private final FlinkJobSpec spec;
    private final PublishingOperatorKind group;
    private transient @Nullable SubtaskPublisher publisher;
    private transient @Nullable InternalTimerService<VoidNamespace> renewals;
    private transient boolean hadInput;
    private transient boolean ended;

    public PublishingOperator(FlinkJobSpec spec, PublishingOperatorKind group) {
        this.spec = spec;
        this.group = group;
    }

    @Override
    public void initializeState(StateInitializationContext state) throws Exception {
        StreamRequest request = spec.request();
        Catalog catalog = spec.catalog();
        StreamContext context = spec.contextFor(getMetricGroup(), countsOfGroup());
        KeyedStateHandler handler = switch (group) {
            case ENTITIES ->
                new EntityStateHandler(
                        state, catalog, request.policy().stateSettings().tiling(), context.clock());
            case PROFILES -> new ProfileStateHandler(state.getKeyedStateStore());
            case SCENES ->
                new SceneItemsStateHandler(
                        state.getKeyedStateStore(),
                        request.policy().stateSettings().newItems());
            case ROWS -> new HBaseRowStateHandler(state.getKeyedStateStore());
        };
        TaskInfo task = getRuntimeContext().getTaskInfo();
        SubtaskBatchWriter outlet = new SubtaskBatchWriter(
                context,
                () -> new SubtaskRedisWriter(
                        request.redis(),
                        group.toString(),
                        task.getIndexOfThisSubtask(),
                        task.getNumberOfParallelSubtasks(),
                        request.policy().servingSettings(catalog)),
                () -> Optional.ofNullable(group == PublishingOperatorKind.ROWS ? request.connectHBase() : null));
        publisher = new SubtaskPublisher(
                new ThisTask(),
                handler,
                new KeyedStateDirtyKeys(getKeyedStateBackend(), state.getKeyedStateStore(), handler.keyStateName()),
                outlet,
                // A scene's changes have waited as profiles already.
                group == PublishingOperatorKind.SCENES ? Duration.ofMillis(TICK_MILLIS) : spec.flushInterval(),
                FlinkJobSpec.bufferBytes(getRuntimeContext()));
    }

    @Override
    public void open() {
        renewals = getInternalTimerService("renewals", VoidNamespaceSerializer.INSTANCE, this);
        tickIn(TICK_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<KeyedRecord> element) throws Exception {
        hadInput = true;
        publisher().take(element.getValue());
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark) throws Exception {
        if (InputEpochs.isEpoch(watermark.getTimestamp())) {
            publisher().endEpoch(watermark.getTimestamp());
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
        try (SubtaskPublisher closing = publisher) {
            super.close();
        }
    }

    private StreamMetrics.Counter[] countsOfGroup() {
        return switch (group) {
            case ENTITIES -> new StreamMetrics.Counter[] {StreamMetrics.Counter.SNAPSHOTS};
            case ROWS ->
                new StreamMetrics.Counter[] {StreamMetrics.Counter.HBASE_ROWS, StreamMetrics.Counter.HBASE_KEYS_TOO_LONG
                };
            case PROFILES, SCENES -> new StreamMetrics.Counter[0];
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

    private SubtaskPublisher publisher() {
        return requireNonNull(publisher);
    }

    private final class ThisTask implements SubtaskPublisher.Task {
        @Override
        public void select(String key) {
            setCurrentKey(key);
        }

        /** A key's renewals have fixed times, so that it has one timer however often it is published. */
        @Override
        public void setRenewalTimer(String key) {
            long now = getProcessingTimeService().getCurrentProcessingTime();
            long pace = DirtyKeyWrites.RENEW_TILES.toMillis();
            requireNonNull(renewals)
                    .registerProcessingTimeTimer(
                            VoidNamespace.INSTANCE, now + pace - Math.floorMod(now + key.hashCode(), pace));
        }

        @Override
        public void emit(KeyedRecord record) {
            output.collect(new StreamRecord<>(record));
        }

        @Override
        public void endRound(long round) {
            output.emitWatermark(new org.apache.flink.streaming.api.watermark.Watermark(round));
        }
    }
}
