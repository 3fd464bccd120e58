package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Pause;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * Runs sessions until it is told to stop. There is one way to recover from anything: an outage ends the session as a
 * crash would, and the next begins at the last checkpoint. So nothing piles up in memory while a store is away.
 */
public final class Supervisor {
    private static final Duration FIRST_WAIT = Duration.ofMillis(250);
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(15);
    private static final Duration REMIND = Duration.ofMinutes(1);

    /** How the stream is told to stop. */
    public interface Stop {
        /** Waits up to this long, and returns whether a stop has been asked for. */
        boolean isAskedWithin(Duration time);
    }

    private final Context context;
    private final Stores stores;
    private final Stop stop;
    private final Timer sinceTold;
    private Duration wait = FIRST_WAIT;

    public Supervisor(Context context, Stores stores, Stop stop) {
        this.context = context;
        this.stores = stores;
        this.stop = stop;
        this.sinceTold = new Timer(context.clock());
    }

    /** Returns whether all that was read has been published, too. */
    public boolean run() {
        while (true) {
            try {
                Optional<Boolean> published = runSession();
                if (published.isPresent()) {
                    return published.get();
                }
                context.progress()
                        .note("Switching to " + stores.archive().catalog().stamp() + ".");
            } catch (OutageException outage) {
                pause(outage);
            }
            if (stop.isAskedWithin(wait)) {
                return false;
            }
            wait = Collections.min(List.of(wait.multipliedBy(2), LONGEST_WAIT));
        }
    }

    /** Empty if the session has made way for one with another catalog. */
    private Optional<Boolean> runSession() {
        stores.archive().holdLease();
        try (Topics topics = stores.topics().get();
                ServingStore serving = stores.serving().get();
                RowStore rows = stores.rows() == null ? null : stores.rows().get();
                Session session = new Start(context, stores.archive(), topics, serving, rows).session(stores.state())) {
            boolean resumed = false;
            while (!stop.isAskedWithin(Duration.ZERO) && !(context.policy().untilCaughtUp() && session.isIdle())) {
                session.step();
                if (session.isOutdated()) {
                    session.checkpoint();
                    return Optional.empty();
                }
                if (!resumed && session.isUnderWay()) {
                    resume();
                    resumed = true;
                }
            }
            session.checkpoint();
            session.checkIntact();
            return Optional.of(session.isIdle());
        }
    }

    private void pause(OutageException outage) {
        Vitals vitals = context.vitals();
        Pause before = vitals.pause();
        Instant now = context.clock().instant();
        Instant since = before == null ? now : Instant.ofEpochMilli(before.sinceMillis());
        Pause pause = Pause.since(since, String.valueOf(outage.getMessage()).replaceFirst("\\.$", ""));
        try {
            stores.archive().report(pause);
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

    private void resume() {
        stores.archive().report(null);
        if (context.vitals().pause() != null) {
            context.progress().note("Resumed.");
        }
        context.vitals().setPause(null);
        wait = FIRST_WAIT;
    }
}
