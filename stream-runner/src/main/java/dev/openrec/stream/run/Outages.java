package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Pause;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Tells the user and the data folder that the stream has paused or resumed, and says how long to wait. */
public final class Outages {
    private static final Duration FIRST_WAIT = Duration.ofMillis(250);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);
    private static final Duration REMIND = Duration.ofMinutes(1);

    private final Context context;
    private final Archive archive;
    private final Timer sinceTold;
    private Duration wait = FIRST_WAIT;

    public Outages(Context context, Archive archive) {
        this.context = context;
        this.archive = archive;
        this.sinceTold = new Timer(context.clock());
    }

    /** Fails once the policy's patience is over. */
    public synchronized void pause(OutageException outage) {
        Vitals vitals = context.vitals();
        Pause before = vitals.pause();
        Instant now = context.clock().instant();
        Instant since = before == null ? now : Instant.ofEpochMilli(before.sinceMillis());
        Pause pause = Pause.since(since, String.valueOf(outage.getMessage()).replaceFirst("\\.$", ""));
        try {
            archive.report(pause);
        } catch (OutageException alsoAway) {
            // Then status shows a checkpoint that grows old.
        }
        Duration patience = context.policy().patience();
        if (patience != null && !now.isBefore(since.plus(patience))) {
            throw new OpenrecException(
                    pause.reason() + ". Gave up after " + patience.toSeconds()
                            + " s; nothing is lost, so run it again.",
                    outage);
        }
        vitals.setPause(pause);
        vitals.add(Vitals.Count.OUTAGES, before == null ? 1 : 0);
        if (!pause.equals(before) || sinceTold.hasPassed(REMIND)) {
            context.progress().note("Paused. " + pause.reason() + ". Nothing is lost; trying again.");
            sinceTold.restart();
        }
    }

    /** Each is longer than the last, until the stream resumes. */
    public synchronized Duration nextWait() {
        Duration next = wait;
        wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
        return next;
    }

    public synchronized void resume() {
        archive.report(null);
        if (context.vitals().pause() != null) {
            context.progress().note("Resumed.");
        }
        context.vitals().setPause(null);
        wait = FIRST_WAIT;
    }
}
