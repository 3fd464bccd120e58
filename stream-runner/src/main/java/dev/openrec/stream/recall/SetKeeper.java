package dev.openrec.stream.recall;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.stores.recall.RecallRestore;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Vitals;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Puts the current build's sorted sets back in a Redis that has lost them, beside the stream and without holding it up. */
public final class SetKeeper implements AutoCloseable {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(5);

    private final RecallRestore restore;
    private final Context context;
    private final CountDownLatch closed = new CountDownLatch(1);
    private String lastComplaint = "";

    private SetKeeper(RecallRestore restore, Context context) {
        this.restore = restore;
        this.context = context;
    }

    /** A stream that is to end by itself gets no thread, and calls {@link #restoreNow} at its end. */
    public static SetKeeper start(RecallRestore restore, Context context) {
        SetKeeper keeper = new SetKeeper(restore, context);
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
            restore.run(context.clock(), Progress.SILENT)
                    .ifPresent(build ->
                            context.progress().note("Restored the sets of the recall build " + build.id() + "."));
            lastComplaint = "";
        } catch (IOException | OpenrecException e) {
            String complaint = "Cannot restore the recall sets in Redis: " + e.getMessage();
            if (!complaint.equals(lastComplaint)) {
                context.progress().note(complaint);
            }
            lastComplaint = complaint;
        }
    }

    @Override
    public void close() {
        closed.countDown();
    }

    private void watch() {
        try {
            while (!closed.await(LOOK_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
                // Only then has the stream found that this Redis is its own.
                if (EnumSet.of(Vitals.Phase.REPUBLISHING, Vitals.Phase.RUNNING)
                        .contains(context.vitals().phase())) {
                    restoreNow();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
