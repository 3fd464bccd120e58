package dev.openrec.stream.run;

import dev.openrec.core.OutageException;
import dev.openrec.stores.hbase.ListRows;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.HistoryEpochChangedException;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.util.Optional;

/**
 * Runs sessions until it is told to stop. There is one way to recover from anything: an outage ends the session as a
 * crash would, and the next begins at the last checkpoint. So nothing piles up in memory while a store is away.
 */
public final class Supervisor {
    /** How the stream is told to stop. */
    public interface Stop {
        /** Waits up to this long, and returns whether a stop has been asked for. */
        boolean isAskedWithin(Duration time);
    }

    private final Context context;
    private final Stores stores;
    private final Stop stop;
    private final Outages outages;

    public Supervisor(Context context, Stores stores, Stop stop) {
        this.context = context;
        this.stores = stores;
        this.stop = stop;
        this.outages = new Outages(context, stores.archive());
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
            } catch (HistoryEpochChangedException changed) {
                context.progress().note(String.valueOf(changed.getMessage()));
            } catch (OutageException outage) {
                outages.pause(outage);
            }
            if (stop.isAskedWithin(outages.nextWait())) {
                return false;
            }
        }
    }

    /** Empty if the session has made way for one with another catalog. */
    private Optional<Boolean> runSession() {
        stores.archive().holdLease();
        Stores.Recall recall = stores.recall();
        try (Topics topics = stores.topics().get();
                ServingStore serving = stores.serving().get();
                RowStore rows = stores.rows() == null ? null : stores.rows().get();
                ListRows listRows = recall == null || recall.rows() == null
                        ? null
                        : recall.rows().get();
                Session session = new Start(
                                context,
                                stores.archive(),
                                topics,
                                serving,
                                rows,
                                recall == null ? null : recall.models(),
                                listRows)
                        .session(stores.state())) {
            boolean resumed = false;
            while (!stop.isAskedWithin(Duration.ZERO) && !(context.policy().untilCaughtUp() && session.isIdle())) {
                session.step();
                if (session.isOutdated()) {
                    session.checkpoint();
                    return Optional.empty();
                }
                if (!resumed && session.isUnderWay()) {
                    outages.resume();
                    resumed = true;
                }
            }
            session.checkpoint();
            session.checkIntact();
            return Optional.of(session.isIdle());
        }
    }
}
