package dev.openrec.flink.source;

import dev.openrec.stream.archive.KnownFiles;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The readers from one start of the tasks to their next failure. It is all that Flink's thread and the {@link Conductor}'s
 * share, and no order of its can reach a later crew's readers.
 */
final class Crew {
    /** What the conductor is told, in the order that it happened. */
    sealed interface Signal {}

    record Reported(int reader, Report report) implements Signal {}

    /** A checkpoint has begun. {@code halted} is whether the readers had been told to halt. */
    record Cut(long checkpoint, Memory memory, boolean halted) implements Signal {}

    record Completed(long checkpoint) implements Signal {}

    private final int size;
    private final Memory restored;
    private final FileHashes files;
    private final Executor flinkThread;
    private final ObjIntConsumer<Order> sender;
    private final BlockingQueue<Signal> signals = new LinkedBlockingQueue<>();
    private volatile boolean disbanded;

    // Only Flink's thread touches these.
    private boolean begun;
    private boolean reading;
    private boolean complete;
    private boolean halted;
    private long revision;

    Crew(int size, Memory restored, Executor flinkThread, ObjIntConsumer<Order> sender) {
        this.size = size;
        this.restored = restored;
        this.files = new FileHashes(restored.files());
        this.flinkThread = flinkThread;
        this.sender = sender;
        this.reading = restored.reading();
    }

    int size() {
        return size;
    }

    Memory restored() {
        return restored;
    }

    /** A file is added only after its reader has sent every line on, so a checkpoint that names it has them. */
    KnownFiles files() {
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

    void noteComplete() {
        onFlinkThread(() -> complete = true);
    }

    void order(int reader, Order order) {
        onFlinkThread(() -> sender.accept(order, reader));
    }

    void orderAll(Order order) {
        onFlinkThread(() -> {
            IntStream.range(0, size).forEach(reader -> sender.accept(order, reader));
            reading |= order instanceof Order.ReadTopics;
            halted |= order instanceof Order.Halt;
        });
    }

    /** Null if there is none within that time. */
    @Nullable
    Signal next(Duration wait) throws InterruptedException {
        return signals.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Its last signals are still to be taken: one may be a checkpoint to commit. */
    boolean isOver() {
        return disbanded && signals.isEmpty();
    }

    boolean isDisbanded() {
        return disbanded;
    }

    void post(Signal signal) {
        signals.add(signal);
    }

    Memory cut(long checkpoint, String run) {
        if (!begun) {
            return restored;
        }
        revision = Math.max(revision + 1, System.currentTimeMillis());
        Memory memory = new Memory(restored.layout(), run, revision, reading, complete, files.toBytes());
        post(new Cut(checkpoint, memory, halted));
        return memory;
    }

    void disband() {
        disbanded = true;
    }

    private void onFlinkThread(Runnable action) {
        if (!disbanded) {
            flinkThread.execute(() -> {
                if (!disbanded) {
                    action.run();
                }
            });
        }
    }
}
