package dev.openrec.runner;

import dev.openrec.history.log.HistoryFile;
import dev.openrec.runner.publish.LightBatchingSink;
import dev.openrec.runner.state.StreamState;
import dev.openrec.stream.folder.HistoryBuffer;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.OffsetTrackingConsumer;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.GroupOffsetCommitter;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Instant;
import java.util.List;

/**
 * Makes what has been read durable, in an order that a crash may cut anywhere: history and rejected records, the note
 * of how far those go, the state with its offsets, the group's offsets, and the mark. The last two rest on history alone, so they need not wait for the state to reach the disk.
 */
final class LightEngineCheckpointer {
    private final StreamContext context;
    private final StreamDataFolder folder;
    private final GroupOffsetCommitter group;
    private final StreamState state;
    private final OffsetTrackingConsumer consumer;
    private final IntervalTimer sinceLast;
    private StreamCheckpoint last;
    private HistoryBuffer buffer = new HistoryBuffer();

    LightEngineCheckpointer(
            StreamContext context,
            StreamDataFolder folder,
            TopicClient topics,
            StreamState state,
            OffsetTrackingConsumer consumer,
            StreamCheckpoint last) {
        this.context = context;
        this.folder = folder;
        this.group = new GroupOffsetCommitter(topics::commit, context.progress());
        this.state = state;
        this.consumer = consumer;
        this.last = last;
        this.sinceLast = new IntervalTimer(context.clock());
    }

    /** What the next checkpoint puts in the data folder. */
    HistoryBuffer buffer() {
        return buffer;
    }

    boolean isDue() {
        return sinceLast.hasPassed(context.policy().checkpointInterval());
    }

    boolean isNeededForMemory(long markedBytes) {
        return state.isFull()
                || markedBytes >= context.policy().stateSettings().memoryBytes() / 2
                || buffer.rejectedBytes() >= context.policy().stateSettings().memoryBytes() / 4;
    }

    void checkLease() {
        folder.holdLease();
    }

    /** The mark moves only once the stream has caught up: until then, Redis may hold what history does not. */
    void checkpoint(LightBatchingSink sink, boolean caughtUp) {
        sinceLast.restart();
        List<HistoryFile> written = folder.append(buffer);
        written.forEach(state.files()::add);
        Instant now = context.clock().instant();
        last = last.next(
                now,
                caughtUp,
                consumer.lag(),
                consumer.historyOffsets(),
                buffer.lineCount(),
                buffer.rejectedByReason(),
                context.metrics().problems());
        folder.writeCheckpoint(last);
        StreamMetrics metrics = context.metrics();
        metrics.add(StreamMetrics.Counter.HISTORY_FILES_WRITTEN, written.size());
        metrics.add(StreamMetrics.Counter.HISTORY_LINES_WRITTEN, buffer.lineCount());
        // The commit needs the room.
        buffer = new HistoryBuffer();
        state.commit(consumer.stateOffsets(), sink.markerRevision());
        if (consumer.isReading()) {
            group.commit(consumer.stateOffsets());
        }
        if (caughtUp) {
            folder.advanceWatermark(Instant.ofEpochMilli(sink.nextWatermarkRevision()));
        }
        metrics.recordCheckpoint(now);
    }
}
