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
 * Prepares the state for a new catalog in the background, while the stream serves the catalog that its state was made
 * for. It lasts as long as the process, so an outage does not interrupt the work. At most one preparation runs at a
 * time, and only {@link #close} waits for it.
 */
public final class CatalogSwitch implements AutoCloseable {
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

    /** The background work. If it fails, it must delete its files. */
    public interface Preparation {
        /**
         * Makes a state that suits the catalog.
         *
         * @param background has metrics of its own, so that the work does not show as the stream's phase or heartbeat
         * @param cancelled says when the result is no longer wanted. The work should then throw.
         */
        StandbyState prepare(Catalog catalog, StreamContext background, StopSignal cancelled) throws IOException;
    }

    private record Work(Catalog catalog, CompletableFuture<StandbyState> result, CountDownLatch cancelled) {
        boolean suits(Catalog other) {
            return catalog.stateLayout().equals(other.stateLayout());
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

    public CatalogSwitch(StreamContext context, Preparation preparation) {
        this(context, preparation, task -> {
            var unused = ParallelTasks.start(Executors.callable(task));
        });
    }

    public CatalogSwitch(StreamContext context, Preparation preparation, Executor background) {
        this.context = context;
        this.preparation = preparation;
        this.background = background;
        this.sinceFailure = new IntervalTimer(context.clock());
    }

    /**
     * Starts, repeats or cancels the background work, and returns whether the new state is ready. The engine must then
     * end its attempt, and begin the next one with {@link #promoteIfReady}.
     *
     * <p>A failure of the work is reported as a problem, and the work is repeated. Only a run that stops when it has
     * caught up fails instead, since it would otherwise never end.
     *
     * @param awaited see {@link ServedCatalog#awaited}
     */
    public synchronized boolean advance(Optional<Catalog> awaited) {
        if (work != null && awaited.filter(work::suits).isEmpty()) {
            cancel(work);
        }
        if (awaited.isEmpty()) {
            return false;
        }
        if (work == null) {
            context.progress()
                    .note("Making the state for " + awaited.get().stamp()
                            + " in the background. The old definitions are served until it is ready.");
            work = start(awaited.get());
        } else if (retryDelay != null && sinceFailure.hasPassed(retryDelay)) {
            work = start(awaited.get());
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
        if (work == null || !work.hasSucceeded() || !work.suits(inUse)) {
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

    private Work start(Catalog catalog) {
        retryDelay = null;
        CountDownLatch cancelled = new CountDownLatch(1);
        return new Work(catalog, cleanedUp.thenApplyAsync(done -> prepare(catalog, cancelled), background), cancelled);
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

    private void reportFailure(Work failed) {
        Throwable cause = failed.result.handle((none, failure) -> failure).join();
        String reason = String.valueOf(OpenrecException.ofFailedTask("The background work failed", cause)
                        .getMessage())
                .replaceFirst("\\.$", "");
        String problem = "Cannot make the state for " + failed.catalog.stamp() + ". " + reason + ".";
        if (context.options().untilCaughtUp()) {
            throw new OpenrecException(problem, cause);
        }
        context.reportProblems(
                Store.CATALOG, List.of(problem + " The stream serves the old definitions, and will try again."));
        retryDelay = backoff.next();
        sinceFailure.restart();
    }

    private void cancel(Work unwanted) {
        context.progress().note("The state for " + unwanted.catalog.stamp() + " is no longer needed.");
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
