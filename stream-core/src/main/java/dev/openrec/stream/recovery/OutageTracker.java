package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.time.Backoff;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.metrics.StreamOutageStatus;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Duration;
import java.time.Instant;

/**
 * Restarts a stream after an outage, and reports in the log, the metrics and the data folder that the stream has paused
 * or resumed. An outage ends an attempt as a crash would, and the next attempt begins at the last checkpoint. So there
 * is only one way to recover, and nothing piles up in memory while a store is unavailable.
 */
public final class OutageTracker {
    private static final Duration REMINDER_INTERVAL = Duration.ofMinutes(1);

    /** One run of an engine, from its last checkpoint until it finishes or fails. */
    public interface Attempt<E extends Exception> {
        /** Returns whether everything that was read has also been published. */
        boolean run() throws E;
    }

    private final StreamContext context;
    private final StreamDataFolder folder;
    private final IntervalTimer sinceLogged;
    private final Backoff backoff = new Backoff(Duration.ofMillis(250), Duration.ofSeconds(15));
    private boolean restartedSinceResume;

    public OutageTracker(StreamContext context, StreamDataFolder folder) {
        this.context = context;
        this.folder = folder;
        this.sinceLogged = new IntervalTimer(context.clock());
    }

    /** Runs attempts under the lease until one finishes, and returns its result; or false if stopped between two. */
    public <E extends Exception> boolean runWithRestarts(StopSignal stop, Attempt<E> attempt) throws E {
        Duration wait;
        do {
            try {
                folder.holdLease();
                return attempt.run();
            } catch (RestartRequiredException restart) {
                context.progress().note(String.valueOf(restart.getMessage()));
                wait = delayBeforeRequiredRestart();
            } catch (OutageException outage) {
                pause(outage);
                wait = nextBackoff();
            }
        } while (!stop.await(wait));
        return false;
    }

    /** Reports the outage. Fails once the stream has been paused for {@link StreamOptions#maxOutage}. */
    public synchronized void pause(OutageException outage) {
        StreamMetrics metrics = context.metrics();
        StreamOutageStatus before = metrics.pause();
        Instant now = context.clock().instant();
        Instant since = before == null ? now : Instant.ofEpochMilli(before.sinceMillis());
        String reason = String.valueOf(outage.getMessage()).replaceFirst("\\.$", "");
        StreamOutageStatus pause = new StreamOutageStatus(StreamOutageStatus.FORMAT, since.toEpochMilli(), reason);
        try {
            folder.reportPause(pause);
        } catch (OutageException folderUnavailable) {
            // The status command still shows the outage, as a checkpoint that grows old.
        }
        Duration limit = context.options().maxOutage();
        if (limit != null && !now.isBefore(since.plus(limit))) {
            throw new OpenrecException(
                    reason + ". Gave up after " + limit.toSeconds() + " s; nothing is lost, so run it again.", outage);
        }
        metrics.setPause(pause);
        metrics.add(Counter.OUTAGES, before == null ? 1 : 0);
        if (!pause.equals(before) || sinceLogged.hasPassed(REMINDER_INTERVAL)) {
            context.progress().warn("Paused. " + reason + ". Nothing is lost; trying again.");
            sinceLogged.restart();
        }
    }

    /** Returns how long to wait before the next attempt. The wait grows until the stream resumes. */
    public synchronized Duration nextBackoff() {
        return backoff.next();
    }

    public synchronized void resume() {
        folder.reportPause(null);
        if (context.metrics().pause() != null) {
            context.progress().note("Resumed.");
        }
        context.metrics().setPause(null);
        backoff.reset();
        restartedSinceResume = false;
    }

    /** A required restart begins at once, unless the stream has not resumed since the previous one. */
    private synchronized Duration delayBeforeRequiredRestart() {
        Duration wait = restartedSinceResume ? nextBackoff() : Duration.ZERO;
        restartedSinceResume = true;
        return wait;
    }
}
