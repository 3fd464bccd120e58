package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.time.Backoff;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Store;
import dev.openrec.stream.runtime.IntervalTimer;
import dev.openrec.stream.runtime.StandbyState;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.ParallelTasks;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Prepares a new state in the background after a change of the catalog, an erasure or an expiry. The stream serves from
 * its old state meanwhile. This object lasts as long as the process, so an outage does not interrupt the work. At most
 * one preparation runs at a time, and only {@link #close} waits for it.
 */
public final class StateSwitch implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    /** The background work. If it fails, it must delete its files. */
    public interface Preparation {
        /**
         * Makes a state that suits the catalog, from history as it is now.
         *
         * @param background has metrics of its own, so that the work does not show as the stream's phase or heartbeat
         * @param cancelled says when the result is no longer wanted. The work should then throw.
         */
        StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException;
    }

    private record Work(RequiredState target, CompletableFuture<StandbyState> result, CountDownLatch cancelled) {

        Throwable failure() {
            return result.handle((none, failure) -> failure).join();
        }

        boolean hasSucceeded() {
            return result.isDone() && !result.isCompletedExceptionally();
        }
    }

    private final StreamContext context;
    private final Preparation preparation;
    private final Executor background;
    private final Backoff backoff = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(10));
    private final IntervalTimer sinceFailure;
    private @Nullable Work work;

    /** How long to wait before the failed {@link #work} is tried again; null until its failure has been reported. */
    private @Nullable Duration retryDelay;

    /** Completes once all cancelled work has ended, and its files are deleted. */
    private CompletableFuture<?> cleanedUp = CompletableFuture.completedFuture(true);

    public StateSwitch(StreamContext context, Preparation preparation) {
        this(context, preparation, task -> {
            var unused = ParallelTasks.start(Executors.callable(task));
        });
    }

    public StateSwitch(StreamContext context, Preparation preparation, Executor background) {
        this.context = context;
        this.preparation = preparation;
        this.background = background;
        this.sinceFailure = new IntervalTimer(context.clock());
    }

    /**
     * Starts, repeats or cancels the background work, and returns whether the engine must end its attempt. The engine must
     * begin the next attempt with {@link #promoteIfReady}.
     *
     * <p>If the work for a new catalog fails, that is reported as a problem, and the work is repeated. Only a run that stops
     * when it has caught up fails instead, since it would otherwise never end.
     *
     * <p>If the work after a removal fails, the attempt ends, and the next one discards the old state. The removed records
     * must go even if the disk has no room for two states.
     *
     * @param required see {@link DataFolderAndRedisMonitor#requiredState}
     */
    public synchronized boolean advance(Optional<RequiredState> required) {
        if (work != null && required.filter(work.target::meets).isEmpty()) {
            cancel(work);
        }
        if (required.isEmpty()) {
            return false;
        }
        if (work == null) {
            context.progress()
                    .note("Making " + required.get().description() + " in the background. The old "
                            + (required.get().followsRemoval() ? "values" : "definitions")
                            + " are served until it is ready.");
            work = start(required.get());
        } else if (retryDelay != null && sinceFailure.hasPassed(retryDelay)) {
            work = start(required.get());
        }
        if (work.result.isCompletedExceptionally() && work.target.followsRemoval()) {
            context.progress().warn(describeFailure(work) + " The stream pauses to make it instead.");
            forgetWork();
            return true;
        }
        if (work.result.isCompletedExceptionally() && retryDelay == null) {
            reportFailure(work);
        }
        return work.hasSucceeded();
    }

    /**
     * Makes the standby state the live one, if it is ready and suits the catalog in use. Call it only between two
     * attempts.
     */
    public synchronized void promoteIfReady(StreamDataFolder folder) {
        Catalog inUse = folder.catalog();
        if (work == null || !work.hasSucceeded() || !work.target.suits(inUse)) {
            return;
        }
        ServedCatalog.recordPromotion(folder, inUse);
        StandbyState standby = work.result.join();
        forgetWork();
        try {
            standby.promote();
        } finally {
            delete(standby);
        }
    }

    /** Cancels the work, and waits a short time for it to end. The next stream deletes any files that remain. */
    @Override
    public synchronized void close() {
        if (work != null) {
            cancelInBackground(work);
            work = null;
        }
        ParallelTasks.awaitQuietly(cleanedUp.orTimeout(CLOSE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS));
    }

    private Work start(RequiredState target) {
        retryDelay = null;
        CountDownLatch cancelled = new CountDownLatch(1);
        return new Work(
                target, cleanedUp.thenApplyAsync(done -> prepare(target.catalog(), cancelled), background), cancelled);
    }

    private StandbyState prepare(Catalog catalog, CountDownLatch cancelled) {
        ProgressListener log = new ProgressListener() {
            @Override
            public void note(String message) {
                context.progress().note("In the background: " + message);
            }

            @Override
            public void advance(String step, long done, long total) {}
        };
        StreamContext ofWork = new StreamContext(
                context.options(),
                context.clock(),
                log,
                new StreamMetrics(context.clock().instant()));
        try {
            return preparation.prepare(catalog, ofWork, StopSignal.of(cancelled));
        } catch (IOException e) {
            throw new CompletionException(e);
        }
    }

    private static String describeFailure(Work failed) {
        String reason = String.valueOf(OpenrecException.ofFailedTask("The background work failed", failed.failure())
                        .getMessage())
                .replaceFirst("\\.$", "");
        return "Cannot make " + failed.target.description() + ". " + reason + ".";
    }

    private void reportFailure(Work failed) {
        String problem = describeFailure(failed);
        if (context.options().untilCaughtUp()) {
            throw new OpenrecException(problem, failed.failure());
        }
        context.reportProblems(
                Store.CATALOG, List.of(problem + " The stream serves the old definitions, and will try again."));
        retryDelay = backoff.next();
        sinceFailure.restart();
    }

    private void cancel(Work unwanted) {
        context.progress().note("The stream no longer needs " + unwanted.target.description() + ".");
        cancelInBackground(unwanted);
        forgetWork();
    }

    private void cancelInBackground(Work unwanted) {
        unwanted.cancelled.countDown();
        cleanedUp = unwanted.result.thenAcceptAsync(this::delete, background).exceptionally(failure -> null);
    }

    private void delete(StandbyState standby) {
        try {
            standby.delete();
        } catch (IOException e) {
            context.progress()
                    .warn(OpenrecException.because("Cannot delete an unused state", e)
                                    .getMessage() + ". The next start deletes it.");
        }
    }

    private void forgetWork() {
        work = null;
        retryDelay = null;
        backoff.reset();
        context.reportProblems(Store.CATALOG, List.of());
    }
}
