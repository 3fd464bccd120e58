package dev.openrec.flink.serve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.serving.redis.SubtaskRedisWriter;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * The Flink operator that keeps one kind of key and writes it to Redis or HBase, through a {@link FlinkSubtaskFlusher}.
 */
public final class PublishingOperator extends AbstractStreamOperator<FlinkKeyedRecord>
        implements OneInputStreamOperator<FlinkKeyedRecord, FlinkKeyedRecord>,
                BoundedOneInput,
                Triggerable<String, String> {
    private static final long TICK_MILLIS = 20;

    private final FlinkJobSpec spec;
    private final PublishingOperatorKind kind;
    private transient @Nullable FlinkSubtaskFlusher publisher;
    private transient @Nullable InternalTimerService<String> renewals;

    /** The time of each timer, by its namespace. The namespace is the entity, since several users may share a key. */
    private transient @Nullable MapState<String, Long> renewalTimes;

    private transient boolean hadInput;
    private transient boolean ended;
    private transient boolean stateDiscarded;

    public PublishingOperator(FlinkJobSpec spec, PublishingOperatorKind kind) {
        this.spec = spec;
        this.kind = kind;
    }

    @Override
    public void initializeState(StateInitializationContext state) throws Exception {
        renewalTimes = state.getKeyedStateStore()
                .getMapState(
                        new MapStateDescriptor<>("renewal-times", StringSerializer.INSTANCE, LongSerializer.INSTANCE));
        StreamJobConfig request = spec.request();
        Catalog catalog = spec.catalog();
        StreamContext context = spec.contextFor(getMetricGroup(), kind.counters());
        KeyedStateHandler handler = switch (kind) {
            case ENTITIES ->
                new EntityStateHandler(
                        state,
                        catalog,
                        request.options().stateSettings(),
                        () -> Instant.ofEpochMilli(getProcessingTimeService().getCurrentProcessingTime()));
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
        renewals = getInternalTimerService("entity-renewals", StringSerializer.INSTANCE, this);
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
        } else if (watermark.getTimestamp() == InputEpochWatermarks.DISCARD_STATE) {
            stateDiscarded = true;
            output.emitWatermark(watermark);
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<String, String> timer) throws Exception {
        requireNonNull(renewalTimes).remove(timer.getNamespace());
        publisher().renew(timer.getKey(), EntityRef.fromPartitionKey(timer.getNamespace()));
    }

    @Override
    public void onEventTime(InternalTimer<String, String> timer) {
        throw new IllegalStateException("No timer is set in event time");
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        publisher().emptyBuffer();
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long timestamp, CheckpointOptions options, CheckpointStreamFactory storage)
            throws Exception {
        return stateDiscarded
                ? new OperatorSnapshotFutures()
                : super.snapshotState(checkpoint, timestamp, options, storage);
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

    /** Replaces the timer of an entity of the current key. */
    void setRenewalTimer(EntityRef entity, long epochSecond) {
        String namespace = entity.toPartitionKey();
        long due = TimeUnit.SECONDS.toMillis(epochSecond);
        try {
            Long before = requireNonNull(renewalTimes).get(namespace);
            if (before == null || before != due) {
                if (before != null) {
                    requireNonNull(renewals).deleteProcessingTimeTimer(namespace, before);
                }
                renewalTimes.put(namespace, due);
                requireNonNull(renewals).registerProcessingTimeTimer(namespace, due);
            }
        } catch (Exception e) {
            throw new FlinkRuntimeException(e);
        }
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
