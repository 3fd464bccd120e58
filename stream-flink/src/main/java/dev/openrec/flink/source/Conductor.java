package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.flink.job.CatalogChanged;
import dev.openrec.flink.job.Host;
import dev.openrec.flink.job.Hosts;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.stream.archive.HistoryEpochChangedException;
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
final class Conductor implements AutoCloseable {
    private static final Duration LOOK = Duration.ofMillis(100);
    private static final Duration LONGEST_CLOSING = Duration.ofSeconds(30);

    private final JobSpec spec;
    private final Host host;
    private final Consumer<RuntimeException> failJob;
    private final BlockingQueue<Crew> crews = new LinkedBlockingQueue<>();
    private final Thread thread = new Thread(this::run, "openrec conductor");
    private volatile boolean closing;

    private Conductor(JobSpec spec, Consumer<RuntimeException> failJob) {
        this.spec = spec;
        this.host = Hosts.of(spec);
        this.failJob = failJob;
    }

    static Conductor start(JobSpec spec, Consumer<RuntimeException> failJob) {
        Conductor conductor = new Conductor(spec, failJob);
        conductor.thread.setDaemon(true);
        conductor.thread.start();
        return conductor;
    }

    void lead(Crew crew) {
        crews.add(crew);
    }

    /** Waits for a commit that is under way, such as that of the savepoint that a job stops with. */
    @Override
    public void close() {
        closing = true;
        try {
            thread.join(LONGEST_CLOSING.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        thread.interrupt();
    }

    private void run() {
        try {
            while (!closing) {
                Crew crew = crews.poll(LOOK.toMillis(), TimeUnit.MILLISECONDS);
                if (crew != null) {
                    conduct(crew);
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

    private void conduct(Crew crew) throws InterruptedException {
        try (CrewSession session = startOnceItCan(crew)) {
            while (session != null && !crew.isOver()) {
                session.step(LOOK);
            }
        } catch (OutageException outage) {
            host.outages().pause(outage);
            if (!crew.isDisbanded()) {
                throw outage;
            }
        }
    }

    /** Null if the crew or the job has ended first. */
    private @Nullable CrewSession startOnceItCan(Crew crew) throws InterruptedException {
        long tryAt = System.nanoTime();
        while (!crew.isDisbanded()) {
            if (host.isStopAsked()) {
                host.finish(false);
                return null;
            }
            if (System.nanoTime() - tryAt >= 0) {
                try {
                    return CrewSession.start(spec, host, crew);
                } catch (OutageException outage) {
                    host.outages().pause(outage);
                    tryAt = System.nanoTime() + host.outages().nextWait().toNanos();
                }
            }
            // Nothing has been ordered, so no signal matters.
            crew.next(LOOK);
        }
        return null;
    }

    private void fail(Throwable failure) {
        boolean isFinal = failure instanceof OpenrecException
                && !(failure instanceof OutageException
                        || failure instanceof CatalogChanged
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
