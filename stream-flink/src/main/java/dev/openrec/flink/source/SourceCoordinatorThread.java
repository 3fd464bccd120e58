package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.CoordinatorHost.JobOutcome;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.IncompatibleStateException;
import dev.openrec.serving.redis.GuardedStreamRedisStore;
import dev.openrec.stream.kafka.KafkaTopicConsumer;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StartKind;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.FlinkRuntimeException;

/**
 * Runs a {@link SourceCoordinatorLoop} for each attempt, on its own thread so that Flink's thread never waits for a
 * store. An outage during the start-up checks is waited out here, under the lease. A later outage fails the job, and
 * Flink restarts the job from its last checkpoint. A standby job runs a {@link StandbyCoordinatorLoop} instead.
 */
final class SourceCoordinatorThread implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(30);

    private final FlinkJobSpec spec;
    private final CoordinatorHost host;
    private final Consumer<RuntimeException> failJob;
    private final BlockingQueue<SourceReaderRegistry> attempts = new LinkedBlockingQueue<>();
    private final Thread thread = new Thread(this::run, "openrec coordinator");
    private volatile boolean closing;

    SourceCoordinatorThread(FlinkJobSpec spec, Consumer<RuntimeException> failJob) {
        this.spec = spec;
        this.host = CoordinatorHost.of(spec);
        this.failJob = failJob;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    void submit(SourceReaderRegistry readers) {
        attempts.add(readers);
    }

    /** Waits for a commit that is in progress, such as the commit of the savepoint with which a job stops. */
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
                SourceReaderRegistry readers = attempts.poll(POLL_INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
                if (readers != null && spec.role() == FlinkJobSpec.Role.STANDBY) {
                    try (StandbyCoordinatorLoop loop = new StandbyCoordinatorLoop(spec, host, readers)) {
                        loop.run();
                    }
                } else if (readers != null) {
                    coordinate(readers);
                }
            }
        } catch (InterruptedException closed) {
            // Nothing is lost, since the next start reads the uncommitted records again.
        } catch (RuntimeException | Error e) {
            fail(e);
        } finally {
            host.release();
        }
    }

    private void coordinate(SourceReaderRegistry readers) throws InterruptedException {
        long retryAtNanos = System.nanoTime();
        while (!readers.isClosed()) {
            if (host.isStopRequested()) {
                host.endJob(JobOutcome.NOT_ALL_PUBLISHED);
                return;
            }
            if (System.nanoTime() - retryAtNanos >= 0) {
                if (tryAttempt(readers)) {
                    return;
                }
                retryAtNanos = System.nanoTime() + host.outages().nextBackoff().toNanos();
            }
            // The readers have had no command yet, so their notifications can be dropped.
            readers.poll(POLL_INTERVAL);
        }
    }

    /** Returns false if an outage or a stop has prevented the start, and true once the attempt is over. */
    private boolean tryAttempt(SourceReaderRegistry readers) throws InterruptedException {
        if (!readers.restored().layout().equals(spec.layout())) {
            throw new IncompatibleStateException();
        }
        // The run id and the metrics each show an earlier commit, but either may be lost: the metrics at a failover of
        // the job manager, and the run id when the embedded engine discards its state.
        StartKind start = readers.restored().runId().equals(spec.runId())
                ? StartKind.RESTART
                : host.context().startKind();
        boolean started = false;
        try {
            host.folder().holdLease();
            try (TopicConsumer topics = new KafkaTopicConsumer(spec.request().kafka());
                    GuardedStreamRedisStore serving = spec.request().connectRedis(start);
                    SourceCoordinatorLoop loop =
                            new SourceCoordinatorLoop(spec, host, readers, topics, serving, start)) {
                loop.begin();
                started = true;
                while (!readers.isDrained()) {
                    loop.step(POLL_INTERVAL);
                }
            }
        } catch (OutageException outage) {
            host.outages().pause(outage);
            if (started && !readers.isClosed()) {
                throw outage;
            }
        } catch (IncompatibleStateException incompatible) {
            if (started || host.canDeleteCheckpoints()) {
                throw incompatible;
            }
            // A job on a cluster can only restart from its last checkpoint, so it makes that checkpoint an empty one.
            readers.takeEmptyCheckpoint();
            if (!readers.isClosed()) {
                throw incompatible.asRestart();
            }
            return true;
        } catch (RestartRequiredException e) {
            // The search for a seed ends in this way if the job is stopped or restarted meanwhile.
            if (started || !(host.isStopRequested() || readers.isClosed())) {
                throw e;
            }
        }
        return started;
    }

    private void fail(Throwable failure) {
        boolean permanent = failure instanceof OpenrecException
                && !(failure instanceof OutageException || failure instanceof RestartRequiredException);
        if (closing) {
            host.context()
                    .progress()
                    .warn("What the job had not put in history is read again at the next start. "
                            + failure.getMessage());
        } else {
            failJob.accept(permanent ? new SuppressRestartsException(failure) : new FlinkRuntimeException(failure));
        }
    }
}
