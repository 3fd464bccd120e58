package dev.openrec.flink.source;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.InputEpochs;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.flink.job.ParsedRecord;
import dev.openrec.history.log.RawMessageReader;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Reads and parses what it is ordered to. */
final class InputSourceReader implements SourceReader<KeyedRecord, SourceSplit> {
    private static final long IDLE_MILLIS = 5;
    private static final int MAX_BYTES_PER_POLL = 1 << 18;

    private final StreamRequest request;
    private final SourceReaderContext task;
    private final StreamContext context;
    private final SubtaskKafkaReader topics;
    private final Deque<ReaderCommand> commands = new ArrayDeque<>();
    private @Nullable OpenFile openFile;
    private boolean halted;

    private record OpenFile(ReaderCommand.ReadFile order, RawMessageReader lines) {}

    InputSourceReader(FlinkJobSpec spec, SourceReaderContext task) {
        this.request = spec.request();
        this.task = task;
        this.context = spec.contextFor(
                task.metricGroup(),
                StreamMetrics.Counter.RECORDS,
                StreamMetrics.Counter.LATE_EVENTS,
                StreamMetrics.Counter.HISTORY_LINES_READ,
                StreamMetrics.Counter.HISTORY_JUNK);
        this.topics = new SubtaskKafkaReader(
                request,
                context,
                task.getIndexOfSubtask(),
                task.currentParallelism(),
                task::sendSourceEventToCoordinator);
        FlinkJobSpec.gauge(
                task.metricGroup(),
                "rejected",
                () -> context.metrics().rejected().values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        task.metricGroup().setPendingRecordsGauge(topics::lag);
    }

    @Override
    public void start() {}

    @Override
    public void handleSourceEvents(SourceEvent order) {
        commands.add((ReaderCommand) order);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<KeyedRecord> output) {
        for (ReaderCommand command; (command = commands.poll()) != null; ) {
            if (command instanceof ReaderCommand.Finish) {
                return InputStatus.END_OF_INPUT;
            }
            execute(command, output);
        }
        if (halted) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        boolean more = openFile != null;
        if (openFile != null) {
            readSome(openFile, output);
        }
        return topics.readSome(output::collect) || more ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return CompletableFuture.runAsync(
                () -> {}, CompletableFuture.delayedExecutor(IDLE_MILLIS, TimeUnit.MILLISECONDS, Runnable::run));
    }

    @Override
    public List<SourceSplit> snapshotState(long checkpoint) {
        task.sendSourceEventToCoordinator(topics.atBarrier(checkpoint));
        return List.of();
    }

    @Override
    public void addSplits(List<SourceSplit> none) {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        try (topics) {
            closeFile();
        }
    }

    private void execute(ReaderCommand command, ReaderOutput<KeyedRecord> output) {
        if (command instanceof ReaderCommand.ReadFile file) {
            try {
                openFile = new OpenFile(file, file.opener().open());
            } catch (OutageException e) {
                task.sendSourceEventToCoordinator(new ReaderEvent.FileRead(e.getMessage()));
            }
        } else if (command instanceof ReaderCommand.ReadTopics from) {
            output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(InputEpochs.TOPICS_BEGUN));
            topics.begin(from);
        } else if (command instanceof ReaderCommand.EndEpoch end) {
            output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(end.epoch()));
            topics.goLive();
        } else {
            halted = true;
        }
    }

    private void readSome(OpenFile file, ReaderOutput<KeyedRecord> output) {
        for (long bytes = 0; bytes < MAX_BYTES_PER_POLL; ) {
            RawMessageReader.RawMessage stored;
            try {
                stored = file.lines().next();
            } catch (OutageException e) {
                endFile(e.getMessage());
                return;
            }
            if (stored == null) {
                endFile(null);
                return;
            }
            bytes += stored.line().length;
            context.metrics().add(StreamMetrics.Counter.HISTORY_LINES_READ, 1);
            try {
                output.collect(ParsedRecord.encode(
                        Message.parse(stored.line(), stored.type()),
                        null,
                        request.hbase() != null,
                        file.order().priority()));
            } catch (RejectionException why) {
                context.countInvalidLine(file.order().name(), why);
            }
        }
    }

    private void endFile(@Nullable String failure) {
        closeFile();
        task.sendSourceEventToCoordinator(new ReaderEvent.FileRead(failure));
    }

    private void closeFile() {
        OpenFile open = openFile;
        openFile = null;
        if (open != null) {
            open.lines().close();
        }
    }
}
