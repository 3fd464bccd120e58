package dev.openrec.flink.source;

import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.CoordinatorHost.JobOutcome;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.source.SourceReaderRegistry.CheckpointCompleted;
import dev.openrec.flink.source.SourceReaderRegistry.CheckpointStarted;
import dev.openrec.flink.source.SourceReaderRegistry.FromReader;
import dev.openrec.flink.source.SourceReaderRegistry.Notification;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.folder.UnreadHistory;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates a {@linkplain FlinkJobSpec.Role#STANDBY standby job}, which fills an empty state from history. It starts
 * no Kafka reader and ends no input epoch, so no operator writes to history, Redis or HBase. A job that starts from the
 * result resumes from the data folder's offsets, and publishes every key.
 */
final class StandbyCoordinatorLoop implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private final CoordinatorHost host;
    private final SourceReaderRegistry readers;
    private final Catalog catalog;
    private final UnreadHistory unread;
    private final HistoryReadAssigner history;
    private final Set<Long> startedCheckpoints = new HashSet<>();
    /** Flink refuses a savepoint until every task is running, and a completed checkpoint shows that they all are. */
    private boolean hasCheckpoint;

    StandbyCoordinatorLoop(FlinkJobSpec spec, CoordinatorHost host, SourceReaderRegistry readers) {
        this.host = host;
        this.readers = readers;
        this.catalog = spec.catalog();
        this.unread = UnreadHistory.ofStandbyState(
                host.folder(), readers.files(), spec.request().hbaseOutput());
        this.history =
                new HistoryReadAssigner(host, readers, unread, spec.request().hbaseOutput());
    }

    /** Returns once the state lacks only the history that was written in the last moments. */
    void run() {
        try {
            history.beginSeedLoad(catalog);
            readers.beginWithoutMarker();
            // If there is a seed, the checkpoint is requested once the seed has been read.
            if (!history.refusesCheckpoints()) {
                host.requestCheckpoint();
            }
            unread.readInRounds(host.context().metrics(), this::readUnread);
            host.endJob(JobOutcome.NOT_ALL_PUBLISHED);
        } catch (RuntimeException e) {
            // A job that is cancelled, or has already failed, has nothing more to report.
            if (!host.isStopRequested() && !readers.isClosed()) {
                throw e;
            }
        }
    }

    @Override
    public void close() {
        history.close();
    }

    private void readUnread() {
        try {
            while (!hasCheckpoint || !history.hasReadAll()) {
                if (readers.isClosed()) {
                    throw new CancellationException();
                }
                history.assignUnread(FlushPriority.WITH_REPUBLISH);
                handle(readers.poll(POLL_INTERVAL));
            }
        } catch (InterruptedException closed) {
            throw new CancellationException();
        }
    }

    private void handle(@Nullable Notification notification) {
        if (notification instanceof CheckpointStarted start) {
            startedCheckpoints.add(start.checkpoint());
        } else if (notification instanceof CheckpointCompleted done && startedCheckpoints.remove(done.checkpoint())) {
            hasCheckpoint = true;
            history.endSeedLoad();
        } else if (notification instanceof FromReader from
                && from.event() instanceof ReaderToCoordinatorEvent.FileRead read) {
            history.markRead(from.reader(), read);
        }
    }
}
