package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamPause;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Tells the user and the data folder that the stream has paused or resumed, and says how long to wait. */
public final class OutageTracker {
    private static final Duration INITIAL_BACKOFF = Duration.ofMillis(250);
    private static final Duration MAX_BACKOFF = Duration.ofSeconds(15);
    private static final Duration REMINDER_INTERVAL = Duration.ofMinutes(1);

    private final StreamContext context;
    private final StreamDataFolder folder;
    private final IntervalTimer sinceLogged;
    private Duration backoff = INITIAL_BACKOFF;

    public OutageTracker(StreamContext context, StreamDataFolder folder) {
        this.context = context;
        this.folder = folder;
        this.sinceLogged = new IntervalTimer(context.clock());
    }

    /** Fails once the policy's patience is over. */
    public synchronized void pause(OutageException outage) {
        StreamMetrics metrics = context.metrics();
        StreamPause before = metrics.pause();
        Instant now = context.clock().instant();
        Instant since = before == null ? now : Instant.ofEpochMilli(before.sinceMillis());
        StreamPause pause =
                StreamPause.since(since, String.valueOf(outage.getMessage()).replaceFirst("\\.$", ""));
        try {
            folder.reportPause(pause);
        } catch (OutageException alsoAway) {
            // Then status shows a checkpoint that grows old.
        }
        Duration patience = context.policy().maxOutage();
        if (patience != null && !now.isBefore(since.plus(patience))) {
            throw new OpenrecException(
                    pause.reason() + ". Gave up after " + patience.toSeconds()
                            + " s; nothing is lost, so run it again.",
                    outage);
        }
        metrics.setPause(pause);
        metrics.add(StreamMetrics.Counter.OUTAGES, before == null ? 1 : 0);
        if (!pause.equals(before) || sinceLogged.hasPassed(REMINDER_INTERVAL)) {
            context.progress().note("Paused. " + pause.reason() + ". Nothing is lost; trying again.");
            sinceLogged.restart();
        }
    }

    /** Each is longer than the last, until the stream resumes. */
    public synchronized Duration nextBackoff() {
        Duration next = backoff;
        backoff = Collections.min(List.of(backoff.multipliedBy(2), MAX_BACKOFF));
        return next;
    }

    public synchronized void resume() {
        folder.reportPause(null);
        if (context.metrics().pause() != null) {
            context.progress().note("Resumed.");
        }
        context.metrics().setPause(null);
        backoff = INITIAL_BACKOFF;
    }
}
