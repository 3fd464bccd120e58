package dev.openrec.recall.live;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.recall.store.RecallBuildRestorer;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Checks in the background that Redis has the current build's sorted sets, and restores them if they are lost. */
final class RedisRecallSetWatchdog implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

    private final RecallBuildRestorer restorer;
    private final StreamContext context;
    private final CountDownLatch closed = new CountDownLatch(1);
    private String lastFailure = "";

    private RedisRecallSetWatchdog(RecallBuildRestorer restorer, StreamContext context) {
        this.restorer = restorer;
        this.context = context;
    }

    /** A stream that stops when it has caught up gets no thread. It calls {@link #restoreNow} at its end instead. */
    static RedisRecallSetWatchdog start(RecallBuildRestorer restorer, StreamContext context) {
        RedisRecallSetWatchdog watchdog = new RedisRecallSetWatchdog(restorer, context);
        if (!context.options().untilCaughtUp()) {
            Thread thread = new Thread(watchdog::watch, "recall sets");
            // Exiting during a restore is safe: Redis then lacks the build marker, so the restore is repeated.
            thread.setDaemon(true);
            thread.start();
        }
        return watchdog;
    }

    /** Reports a failure instead of throwing it, because the stream's own work does not depend on these sets. */
    void restoreNow() {
        try {
            restorer.run(context.clock(), ProgressListener.SILENT)
                    .ifPresent(build ->
                            context.progress().note("Restored the sets of the recall build " + build.id() + "."));
            lastFailure = "";
        } catch (IOException | OpenrecException e) {
            String message = "Cannot restore the recall sets in Redis: " + e.getMessage();
            if (!message.equals(lastFailure)) {
                context.progress().warn(message);
            }
            lastFailure = message;
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void watch() {
        try {
            while (!closed.await(CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                // Before these phases, the stream has not checked that this Redis belongs to its data folder.
                if (EnumSet.of(StreamMetrics.Phase.REPUBLISHING, StreamMetrics.Phase.RUNNING)
                        .contains(context.metrics().phase())) {
                    restoreNow();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
