package dev.openrec.flink.source;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.flink.job.ParsedSourceRecord;
import dev.openrec.history.log.HistoryMessageCursor;
import dev.openrec.history.sorted.DamagedFileException;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.HBaseOutput;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** One subtask of the source. It reads the seed buckets, history files and Kafka partitions that it is told to. */
final class InputSourceReader implements SourceReader<FlinkKeyedRecord, SourceSplit> {
    private static final long IDLE_MILLIS = 5;
    private static final int MAX_BYTES_PER_POLL = 1 << 18;

    private final HBaseOutput hbase;
    private final EventProjection projection;
    private final SourceReaderContext subtask;
    private final StreamContext context;
    private final SubtaskKafkaReader kafka;
    private final Deque<CoordinatorToReaderCommand> commands = new ArrayDeque<>();
    private @Nullable SeedBucketReader bucket;
    private @Nullable HistoryMessageCursor file;
    private FlushPriority filePriority = FlushPriority.DEFERRED;
    private boolean halted;

    InputSourceReader(FlinkJobSpec spec, SourceReaderContext subtask) {
        this.hbase = spec.request().hbaseOutput();
        this.projection = spec.projection();
        this.subtask = subtask;
        this.context = spec.contextFor(
                subtask.metricGroup(),
                Counter.RECORDS,
                Counter.FILTERED,
                Counter.ERASED,
                Counter.EXPIRED,
                Counter.LATE_EVENTS,
                Counter.HISTORY_LINES_READ,
                Counter.HISTORY_JUNK);
        this.kafka = new SubtaskKafkaReader(spec.request(), projection, context, subtask);
        FlinkJobSpec.gauge(
                subtask.metricGroup(),
                "rejected",
                () -> context.metrics().rejected().values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        subtask.metricGroup().setPendingRecordsGauge(kafka::lag);
    }

    @Override
    public void start() {}

    @Override
    public void handleSourceEvents(SourceEvent command) {
        commands.add((CoordinatorToReaderCommand) command);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<FlinkKeyedRecord> output) {
        for (CoordinatorToReaderCommand command; (command = commands.poll()) != null; ) {
            if (command instanceof CoordinatorToReaderCommand.Finish) {
                return InputStatus.END_OF_INPUT;
            }
            execute(command, output);
        }
        if (halted) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        if (bucket != null) {
            loadSome(bucket, output);
            return InputStatus.MORE_AVAILABLE;
        }
        boolean readFile = file != null;
        if (file != null) {
            readSome(file, output);
        }
        return kafka.readSome(output::collect) || readFile ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return CompletableFuture.runAsync(
                () -> {}, CompletableFuture.delayedExecutor(IDLE_MILLIS, TimeUnit.MILLISECONDS, Runnable::run));
    }

    @Override
    public List<SourceSplit> snapshotState(long checkpoint) {
        subtask.sendSourceEventToCoordinator(kafka.atBarrier(checkpoint));
        return List.of();
    }

    @Override
    public void addSplits(List<SourceSplit> none) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        try (kafka;
                SeedBucketReader closing = bucket) {
            if (file != null) {
                file.close();
            }
        }
    }

    private void execute(CoordinatorToReaderCommand command, ReaderOutput<FlinkKeyedRecord> output) {
        if (command instanceof CoordinatorToReaderCommand.LoadBucket load) {
            bucket = new SeedBucketReader(load, hbase);
        } else if (command instanceof CoordinatorToReaderCommand.ReadFile read) {
            try {
                file = new HistoryMessageCursor(
                        read.opener().open(), junk -> context.countInvalidLine(read.name(), junk));
                filePriority = read.priority();
            } catch (OutageException e) {
                subtask.sendSourceEventToCoordinator(new ReaderToCoordinatorEvent.FileRead(e.getMessage()));
            }
        } else if (command instanceof CoordinatorToReaderCommand.ReadTopics read) {
            output.emitWatermark(new Watermark(InputEpochWatermarks.TOPICS_BEGUN));
            kafka.begin(read);
        } else if (command instanceof CoordinatorToReaderCommand.EndEpoch end) {
            output.emitWatermark(new Watermark(end.epoch()));
            kafka.goLive();
        } else if (command instanceof CoordinatorToReaderCommand.DiscardState) {
            output.emitWatermark(new Watermark(InputEpochWatermarks.DISCARD_STATE));
            subtask.sendSourceEventToCoordinator(new ReaderToCoordinatorEvent.StateDiscarded());
        } else {
            halted = true;
        }
    }

    private void loadSome(SeedBucketReader reader, ReaderOutput<FlinkKeyedRecord> output) {
        String failure = null;
        try {
            if (reader.readSome(MAX_BYTES_PER_POLL, output::collect)) {
                return;
            }
        } catch (DamagedFileException e) {
            failure = "Cannot load the state: " + e.getMessage();
        }
        bucket = null;
        reader.close();
        subtask.sendSourceEventToCoordinator(new ReaderToCoordinatorEvent.FileRead(failure));
    }

    private void readSome(HistoryMessageCursor cursor, ReaderOutput<FlinkKeyedRecord> output) {
        long linesBefore = cursor.lines();
        String failure = null;
        try {
            cursor.readSome(
                    MAX_BYTES_PER_POLL,
                    message -> output.collect(
                            ParsedSourceRecord.encode(projection.apply(message), null, hbase, filePriority)));
        } catch (OutageException e) {
            failure = String.valueOf(e.getMessage());
        }
        context.metrics().add(Counter.HISTORY_LINES_READ, cursor.lines() - linesBefore);
        if (failure != null || cursor.isFinished()) {
            file = null;
            cursor.close();
            subtask.sendSourceEventToCoordinator(new ReaderToCoordinatorEvent.FileRead(failure));
        }
    }
}
