package dev.openrec.flink.source;

import dev.openrec.stream.folder.KnownHistoryFiles;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The readers from one start of the tasks to their next failure. It is all that Flink's thread and the {@link CoordinatorThread}'s
 * share, and no order of its can reach a later crew's readers.
 */
final class SourceReaderGroup {
    /** What the conductor is told, in the order that it happened. */
    sealed interface Notification {}

    record FromReader(int reader, ReaderEvent event) implements Notification {}

    /** A checkpoint has begun. {@code halted} is whether the readers had been told to halt. */
    record CheckpointStarted(long checkpoint, EnumeratorState state, boolean halted) implements Notification {}

    record CheckpointCompleted(long checkpoint) implements Notification {}

    private final int size;
    private final EnumeratorState restored;
    private final HashedKnownHistoryFiles files;
    private final Executor flinkThread;
    private final ObjIntConsumer<ReaderCommand> sender;
    private final BlockingQueue<Notification> notifications = new LinkedBlockingQueue<>();
    private volatile boolean closed;

    // Only Flink's thread touches these.
    private boolean begun;
    private boolean reading;
    private boolean complete;
    private boolean halted;
    private long revision;

    SourceReaderGroup(int size, EnumeratorState restored, Executor flinkThread, ObjIntConsumer<ReaderCommand> sender) {
        this.size = size;
        this.restored = restored;
        this.files = new HashedKnownHistoryFiles(restored.files());
        this.flinkThread = flinkThread;
        this.sender = sender;
        this.reading = restored.readingTopics();
    }

    int size() {
        return size;
    }

    EnumeratorState restored() {
        return restored;
    }

    /** A file is added only after its reader has sent every line on, so a checkpoint that names it has them. */
    KnownHistoryFiles files() {
        return files;
    }

    /** Redis has the session's first receipt. */
    void begin(long receiptRevision, boolean redisIsComplete) {
        onFlinkThread(() -> {
            begun = true;
            revision = receiptRevision;
            complete = redisIsComplete;
        });
    }

    void markRedisComplete() {
        onFlinkThread(() -> complete = true);
    }

    void send(int reader, ReaderCommand command) {
        onFlinkThread(() -> sender.accept(command, reader));
    }

    void sendToAll(ReaderCommand command) {
        onFlinkThread(() -> {
            IntStream.range(0, size).forEach(reader -> sender.accept(command, reader));
            reading |= command instanceof ReaderCommand.ReadTopics;
            halted |= command instanceof ReaderCommand.Halt;
        });
    }

    /** Null if there is none within that time. */
    @Nullable
    Notification poll(Duration wait) throws InterruptedException {
        return notifications.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Its last signals are still to be taken: one may be a checkpoint to commit. */
    boolean isDrained() {
        return closed && notifications.isEmpty();
    }

    boolean isClosed() {
        return closed;
    }

    void post(Notification signal) {
        notifications.add(signal);
    }

    EnumeratorState snapshotState(long checkpoint, String run) {
        if (!begun) {
            return restored;
        }
        revision = Math.max(revision + 1, System.currentTimeMillis());
        EnumeratorState state =
                new EnumeratorState(restored.layout(), run, revision, reading, complete, files.toBytes());
        post(new CheckpointStarted(checkpoint, state, halted));
        return state;
    }

    void close() {
        closed = true;
    }

    private void onFlinkThread(Runnable action) {
        if (!closed) {
            flinkThread.execute(() -> {
                if (!closed) {
                    action.run();
                }
            });
        }
    }
}
