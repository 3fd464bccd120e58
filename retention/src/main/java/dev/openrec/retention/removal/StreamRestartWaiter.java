package dev.openrec.retention.removal;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.time.Sleep;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.folder.StreamStatusFiles;
import dev.openrec.stream.state.ParallelTasks;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.Future;
import org.apache.commons.io.function.IOSupplier;

/** Waits until a running stream has made its state again after a removal. */
record StreamRestartWaiter(DataFolder data, boolean wasRunning, ProgressListener progress) {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    /** A stream that has been paused for this long has an outage, which may last. */
    private static final Duration MAX_PAUSE = Duration.ofSeconds(30);

    /** A job on a Flink cluster gives up its lease while it restarts, which takes at most a minute by default. */
    private static final Duration MAX_RESTART = Duration.ofSeconds(90);

    private static final Duration MAX_WAIT = Duration.ofHours(1);

    /** Call it before the removal is recorded. */
    static StreamRestartWaiter of(DataFolder data, ProgressListener progress) throws IOException {
        return new StreamRestartWaiter(data, isRunning(data), progress);
    }

    /** Whether a stream has run on the data folder, and its state may be from before this version of the exclusions. */
    static boolean hasOlderState(DataFolder data, long version) {
        return new StreamStatusFiles(data)
                .checkpoint()
                .filter(checkpoint -> !checkpoint.publishesUnder(version))
                .isPresent();
    }

    /**
     * If a stream is stopped and its state is older than this version, returns a revision between those of its last run
     * and those of its next run. Otherwise returns 0.
     */
    long revisionAfterStoppedStream(long version) throws IOException {
        long now = System.currentTimeMillis();
        return hasOlderState(data, version) && !isRunning(data) ? now : 0;
    }

    /** Whether a stream with a state older than this version still has the lease, because it runs or was killed. */
    boolean mayBeAheadOfHistory(long version) throws IOException {
        return hasOlderState(data, version) && JobWorkspace.streamLeaseIn(data).isPresent();
    }

    /** See {@link StreamOffsetCheckpoint#newestExpiredEvent}. */
    long newestExpiredEvent() {
        return new StreamStatusFiles(data)
                .checkpoint()
                .orElse(StreamOffsetCheckpoint.NONE)
                .newestExpiredEvent();
    }

    /**
     * Returns once the durable watermark covers everything that the stream wrote from its old state. It also returns if no stream runs, or if the stream does not get that far.
     */
    void await(long version) throws IOException {
        StreamStatusFiles status = new StreamStatusFiles(data);
        Instant deadline = Instant.now().plus(MAX_WAIT);
        Optional<Instant> oldWatermark = Optional.empty();
        Instant lastSeen = wasRunning ? Instant.now() : Instant.EPOCH;
        String lastNote = "";
        while (true) {
            boolean running = isRunning(data);
            if (running) {
                lastSeen = Instant.now();
            } else if (JobWorkspace.streamLeaseIn(data).isPresent()
                    || Instant.now().isAfter(lastSeen.plus(MAX_RESTART))) {
                // A lease that has expired without being given up belongs to a stream that was killed.
                return;
            }
            Optional<Instant> watermark = data.durableWatermark();
            if (status.checkpoint()
                    .filter(checkpoint -> checkpoint.publishesUnder(version))
                    .isEmpty()) {
                oldWatermark = watermark;
            } else if (!watermark.equals(oldWatermark)) {
                return;
            }
            long pausedBefore = Instant.now().minus(MAX_PAUSE).toEpochMilli();
            if (Instant.now().isAfter(deadline)
                    || status.pause()
                            .filter(pause -> pause.sinceMillis() < pausedBefore)
                            .isPresent()) {
                progress.note("Going on without the stream. See 'openrec status'.");
                return;
            }
            String note = running
                    ? "Waiting for the stream to make its state again."
                    : "The stream has stopped. Waiting up to " + MAX_RESTART.toSeconds()
                            + " s in case it is restarting.";
            if (!note.equals(lastNote)) {
                progress.note(note);
                lastNote = note;
            }
            Sleep.sleep(POLL_INTERVAL, "the stream");
        }
    }

    /** Runs the work on this thread and {@link #await} on another. Returns the work's result once both have ended. */
    <T> T runWhileAwaiting(long version, IOSupplier<T> work) throws IOException {
        Future<Long> waiting = ParallelTasks.start(() -> {
            await(version);
            return version;
        });
        try {
            T result = work.get();
            ParallelTasks.resultOf(waiting);
            return result;
        } finally {
            waiting.cancel(true);
        }
    }

    static boolean isRunning(DataFolder data) throws IOException {
        return JobWorkspace.liveStreamLeaseIn(data, Instant.now()).isPresent();
    }
}
