package dev.openrec.flink.source;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.flink.job.Incoming;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.Rounds;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Vitals;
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
final class InputReader implements SourceReader<Parcel, SourceSplit> {
    private static final long IDLE_MILLIS = 5;
    private static final int BYTES_AT_ONCE = 1 << 18;

    private final StreamRequest request;
    private final SourceReaderContext task;
    private final Context context;
    private final TopicReader topics;
    private final Deque<Order> orders = new ArrayDeque<>();
    private @Nullable Reading reading;
    private boolean halted;

    private record Reading(Order.ReadFile order, MessageReader lines) {}

    InputReader(JobSpec spec, SourceReaderContext task) {
        this.request = spec.request();
        this.task = task;
        this.context = spec.contextFor(
                task.metricGroup(),
                Vitals.Count.RECORDS,
                Vitals.Count.LATE_EVENTS,
                Vitals.Count.HISTORY_LINES_READ,
                Vitals.Count.HISTORY_JUNK);
        this.topics = new TopicReader(
                request,
                context,
                task.getIndexOfSubtask(),
                task.currentParallelism(),
                task::sendSourceEventToCoordinator);
        JobSpec.gauge(
                task.metricGroup(),
                "rejected",
                () -> context.vitals().rejected().values().stream()
                        .mapToLong(Long::longValue)
                        .sum());
        task.metricGroup().setPendingRecordsGauge(topics::lag);
    }

    @Override
    public void start() {}

    @Override
    public void handleSourceEvents(SourceEvent order) {
        orders.add((Order) order);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Parcel> output) {
        for (Order order; (order = orders.poll()) != null; ) {
            if (order instanceof Order.Finish) {
                return InputStatus.END_OF_INPUT;
            }
            obey(order, output);
        }
        if (halted) {
            return InputStatus.NOTHING_AVAILABLE;
        }
        boolean more = reading != null;
        if (reading != null) {
            readSome(reading, output);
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

    private void obey(Order order, ReaderOutput<Parcel> output) {
        if (order instanceof Order.ReadFile file) {
            try {
                reading = new Reading(file, file.opener().open());
            } catch (OutageException e) {
                task.sendSourceEventToCoordinator(new Report.FileRead(e.getMessage()));
            }
        } else if (order instanceof Order.ReadTopics from) {
            output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(Rounds.TOPICS_BEGUN));
            topics.begin(from);
        } else if (order instanceof Order.EndRound end) {
            output.emitWatermark(new org.apache.flink.api.common.eventtime.Watermark(end.round()));
            topics.goLive();
        } else {
            halted = true;
        }
    }

    private void readSome(Reading file, ReaderOutput<Parcel> output) {
        for (long bytes = 0; bytes < BYTES_AT_ONCE; ) {
            MessageReader.Stored stored;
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
            context.vitals().add(Vitals.Count.HISTORY_LINES_READ, 1);
            try {
                output.collect(Incoming.parcelOf(
                        Message.parse(stored.line(), stored.type()),
                        null,
                        request.hbase() != null,
                        file.order().urgency()));
            } catch (Rejection why) {
                context.countJunk(file.order().name(), why);
            }
        }
    }

    private void endFile(@Nullable String failure) {
        closeFile();
        task.sendSourceEventToCoordinator(new Report.FileRead(failure));
    }

    private void closeFile() {
        Reading open = reading;
        reading = null;
        if (open != null) {
            open.lines().close();
        }
    }
}
