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

/** Puts the current build's sorted sets back in a Redis that has lost them, beside the stream and without holding it up. */
public final class RedisRecallSetWatchdog implements AutoCloseable {
    private static final Duration CHECK_INTERVAL = Duration.ofSeconds(5);

    private final RecallBuildRestorer restore;
    private final StreamContext context;
    private final CountDownLatch closed = new CountDownLatch(1);
    private String lastFailure = "";

    private RedisRecallSetWatchdog(RecallBuildRestorer restore, StreamContext context) {
        this.restore = restore;
        this.context = context;
    }

    /** A stream that is to end by itself gets no thread, and calls {@link #restoreNow} at its end. */
    public static RedisRecallSetWatchdog start(RecallBuildRestorer restore, StreamContext context) {
        RedisRecallSetWatchdog keeper = new RedisRecallSetWatchdog(restore, context);
        if (!context.policy().untilCaughtUp()) {
            Thread thread = new Thread(keeper::watch, "recall sets");
            // A pass that is cut short leaves Redis without its mark, and so is made again.
            thread.setDaemon(true);
            thread.start();
        }
        return keeper;
    }

    /** A failure is only reported, since the stream's own work does not depend on it. */
    public void restoreNow() {
        try {
            restore.run(context.clock(), ProgressListener.SILENT)
                    .ifPresent(build ->
                            context.progress().note("Restored the sets of the recall build " + build.id() + "."));
            lastFailure = "";
        } catch (IOException | OpenrecException e) {
            String complaint = "Cannot restore the recall sets in Redis: " + e.getMessage();
            if (!complaint.equals(lastFailure)) {
                context.progress().note(complaint);
            }
            lastFailure = complaint;
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void watch() {
        try {
            while (!closed.await(CHECK_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                // Only then has the stream found that this Redis is its own.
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
