package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.CoordinatorHostRegistry;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.stream.folder.HistoryEpochChangedException;
import dev.openrec.stream.recovery.CatalogChangedException;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * Leads one crew after another, on a thread of its own. While a store is away it keeps the lease and waits, if the crew has
 * read nothing yet; otherwise it fails the job, which comes back at its last checkpoint.
 */
final class CoordinatorThread implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

    private final FlinkJobSpec spec;
    private final CoordinatorHost host;
    private final Consumer<RuntimeException> failJob;
    private final BlockingQueue<SourceReaderGroup> readerGroups = new LinkedBlockingQueue<>();
    private final Thread thread = new Thread(this::run, "openrec conductor");
    private volatile boolean closing;

    private CoordinatorThread(FlinkJobSpec spec, Consumer<RuntimeException> failJob) {
        this.spec = spec;
        this.host = CoordinatorHostRegistry.of(spec);
        this.failJob = failJob;
    }

    static CoordinatorThread start(FlinkJobSpec spec, Consumer<RuntimeException> failJob) {
        CoordinatorThread coordinatorThread = new CoordinatorThread(spec, failJob);
        coordinatorThread.thread.setDaemon(true);
        coordinatorThread.thread.start();
        return coordinatorThread;
    }

    void submit(SourceReaderGroup readerGroup) {
        readerGroups.add(readerGroup);
    }

    /** Waits for a commit that is under way, such as that of the savepoint that a job stops with. */
    @Override
    public void close() {
        closing = true;
        try {
            thread.join(CLOSE_TIMEOUT.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }

    private void run() {
        try {
            while (!closing) {
                SourceReaderGroup readerGroup = readerGroups.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                if (readerGroup != null) {
                    coordinate(readerGroup);
                }
            }
        } catch (InterruptedException closed) {
            // Nothing is lost: what was not committed is read again.
        } catch (RuntimeException | Error e) {
            fail(e);
        } finally {
            host.release();
        }
    }

    private void coordinate(SourceReaderGroup readerGroup) throws InterruptedException {
        try (CoordinatorLoop session = startWithRetries(readerGroup)) {
            while (session != null && !readerGroup.isDrained()) {
                session.step(POLL_INTERVAL);
            }
        } catch (OutageException outage) {
            host.outages().pause(outage);
            if (!readerGroup.isClosed()) {
                throw outage;
            }
        }
    }

    /** Null if the crew or the job has ended first. */
    private @Nullable CoordinatorLoop startWithRetries(SourceReaderGroup readerGroup) throws InterruptedException {
        long tryAt = System.nanoTime();
        while (!readerGroup.isClosed()) {
            if (host.isStopRequested()) {
                host.finish(false);
                return null;
            }
            if (System.nanoTime() - tryAt >= 0) {
                try {
                    return CoordinatorLoop.start(spec, host, readerGroup);
                } catch (OutageException outage) {
                    host.outages().pause(outage);
                    tryAt = System.nanoTime() + host.outages().nextBackoff().toNanos();
                }
            }
            // Nothing has been ordered, so no signal matters.
            readerGroup.poll(POLL_INTERVAL);
        }
        return null;
    }

    private void fail(Throwable failure) {
        boolean isFinal = failure instanceof OpenrecException
                && !(failure instanceof OutageException
                        || failure instanceof CatalogChangedException
                        || failure instanceof HistoryEpochChangedException);
        if (closing) {
            host.context()
                    .progress()
                    .note("What the job had not put in history is read again at the next start. "
                            + failure.getMessage());
        } else {
            failJob.accept(isFinal ? new SuppressRestartsException(failure) : new FlinkRuntimeException(failure));
        }
    }
}
