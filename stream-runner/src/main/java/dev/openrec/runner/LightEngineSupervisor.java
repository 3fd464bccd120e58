package dev.openrec.runner;

import dev.openrec.core.OutageException;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.HistoryEpochChangedException;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import java.util.Optional;

/**
 * Runs sessions until it is told to stop. There is one way to recover from anything: an outage ends the session as a
 * crash would, and the next begins at the last checkpoint. So nothing piles up in memory while a store is away.
 */
public final class LightEngineSupervisor {
    /** How the stream is told to stop. */
    public interface StopSignal {
        /** Waits up to this long, and returns whether a stop has been asked for. */
        boolean await(Duration time);
    }

    private final StreamContext context;
    private final LightEngineStores stores;
    private final StopSignal stop;
    private final OutageTracker outages;

    public LightEngineSupervisor(StreamContext context, LightEngineStores stores, StopSignal stop) {
        this.context = context;
        this.stores = stores;
        this.stop = stop;
        this.outages = new OutageTracker(context, stores.folder());
    }

    /** Returns whether all that was read has been published, too. */
    public boolean run() {
        while (true) {
            try {
                Optional<Boolean> published = runAttempt();
                if (published.isPresent()) {
                    return published.get();
                }
                context.progress()
                        .note("Switching to " + stores.folder().catalog().stamp() + ".");
            } catch (HistoryEpochChangedException changed) {
                context.progress().note(String.valueOf(changed.getMessage()));
            } catch (OutageException outage) {
                outages.pause(outage);
            }
            if (stop.await(outages.nextBackoff())) {
                return false;
            }
        }
    }

    /** Empty if the session has made way for one with another catalog. */
    private Optional<Boolean> runAttempt() {
        stores.folder().holdLease();

        try (TopicClient topics = stores.topics().get();
                ServingStore serving = stores.serving().get();
                EntityRowStore rows =
                        stores.rows() == null ? null : stores.rows().get();
                LightEngineLoop loop = new LightEngineStartup(
                                context, stores.folder(), topics, serving, rows, stores.plugin())
                        .start(stores.state())) {
            boolean resumed = false;
            while (!stop.await(Duration.ZERO) && !(context.policy().untilCaughtUp() && loop.isIdle())) {
                loop.step();
                if (loop.isOutdated()) {
                    loop.checkpoint();
                    return Optional.empty();
                }
                if (!resumed && loop.hasRecovered()) {
                    outages.resume();
                    resumed = true;
                }
            }
            loop.checkpoint();
            loop.checkIntact();
            return Optional.of(loop.isIdle());
        }
    }
}
