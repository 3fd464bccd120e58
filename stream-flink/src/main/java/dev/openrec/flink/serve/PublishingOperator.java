package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.serving.redis.SubtaskRedisWriter;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.flush.FlushScheduler;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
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

/**
 * The Flink operator that keeps one kind of key and writes it to Redis or HBase, through a {@link FlinkSubtaskFlusher}.
 */
public final class PublishingOperator extends AbstractStreamOperator<FlinkKeyedRecord>
        implements OneInputStreamOperator<FlinkKeyedRecord, FlinkKeyedRecord>,
                BoundedOneInput,
                Triggerable<String, VoidNamespace> {
    private static final long TICK_MILLIS = 20;

    private final FlinkJobSpec spec;
    private final PublishingOperatorKind kind;
    private transient @Nullable FlinkSubtaskFlusher publisher;
    private transient @Nullable InternalTimerService<VoidNamespace> renewals;
    private transient boolean hadInput;
    private transient boolean ended;

    public PublishingOperator(FlinkJobSpec spec, PublishingOperatorKind kind) {
        this.spec = spec;
        this.kind = kind;
    }

    @Override
    public void initializeState(StateInitializationContext state) throws Exception {
        StreamJobConfig request = spec.request();
        Catalog catalog = spec.catalog();
        StreamContext context = spec.contextFor(getMetricGroup(), kind.counters());
        KeyedStateHandler handler = switch (kind) {
            case ENTITIES ->
                new EntityStateHandler(
                        state, catalog, request.options().stateSettings().tiling(), context.clock());
            case PROFILES -> new ProfileStateHandler(state.getKeyedStateStore());
            case SCENES ->
                new SceneItemsStateHandler(
                        state.getKeyedStateStore(),
                        request.options().stateSettings().newItems());
            case ROWS -> new HBaseRowStateHandler(state.getKeyedStateStore());
        };
        TaskInfo task = getRuntimeContext().getTaskInfo();
        SubtaskBatchingSink sink = new SubtaskBatchingSink(
                context,
                () -> new SubtaskRedisWriter(
                        request.redis(),
                        kind.toString(),
                        task.getIndexOfThisSubtask(),
                        task.getNumberOfParallelSubtasks(),
                        request.options().servingSettings(catalog)),
                () -> kind == PublishingOperatorKind.ROWS ? request.connectHBase() : null);
        publisher = new FlinkSubtaskFlusher(
                this,
                handler,
                new KeyedStateDirtyKeys(getKeyedStateBackend(), state.getKeyedStateStore()),
                sink,
                // A scene's changes have already waited one flush interval in the profiles operator.
                kind == PublishingOperatorKind.SCENES ? Duration.ofMillis(TICK_MILLIS) : spec.flushInterval(),
                spec.bufferBytes(getRuntimeContext()));
    }

    @Override
    public void open() {
        renewals = getInternalTimerService("renewals", VoidNamespaceSerializer.INSTANCE, this);
        scheduleTick(TICK_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<FlinkKeyedRecord> element) throws Exception {
        hadInput = true;
        publisher().add(element.getValue());
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark) throws Exception {
        if (InputEpochWatermarks.isEpoch(watermark.getTimestamp())) {
            publisher().endEpoch(watermark.getTimestamp());
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<String, VoidNamespace> timer) throws Exception {
        publisher().renewTiles(timer.getKey());
    }

    @Override
    public void onEventTime(InternalTimer<String, VoidNamespace> timer) {
        throw new IllegalStateException("No timer is set in event time");
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        publisher().emptyBuffer();
    }

    @Override
    public void snapshotState(StateSnapshotContext checkpoint) {
        publisher().checkpointAt(checkpoint.getCheckpointTimestamp());
    }

    @Override
    public void endInput() throws Exception {
        ended = true;
        publisher().emptyBuffer();
    }

    @Override
    public void close() throws Exception {
        try (FlinkSubtaskFlusher closing = publisher) {
            super.close();
        }
    }

    /** Sets the timer of the current key. A key is renewed at fixed times, so it never has more than one timer. */
    void setRenewalTimer(String key) {
        long now = getProcessingTimeService().getCurrentProcessingTime();
        long interval = FlushScheduler.TILE_RENEWAL_INTERVAL.toMillis();
        long due = now + interval - Math.floorMod(now + key.hashCode(), interval);
        requireNonNull(renewals).registerProcessingTimeTimer(VoidNamespace.INSTANCE, due);
    }

    void emit(FlinkKeyedRecord record) {
        output.collect(new StreamRecord<>(record));
    }

    void endEpoch(long epoch) {
        output.emitWatermark(new org.apache.flink.streaming.api.watermark.Watermark(epoch));
    }

    /** While input keeps coming, flushing gets at most half of the time, so that each snapshot covers more input. */
    private void scheduleTick(long millis) {
        var timers = getProcessingTimeService();
        var unused = timers.registerTimer(timers.getCurrentProcessingTime() + millis, due -> {
            if (!ended) {
                long start = System.nanoTime();
                boolean more = publisher().flushSome();
                long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
                scheduleTick(hadInput ? Math.max(TICK_MILLIS, took) : more ? 0 : TICK_MILLIS);
                hadInput = false;
            }
        });
    }

    private FlinkSubtaskFlusher publisher() {
        return requireNonNull(publisher);
    }
}
