package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryInventory;
import dev.openrec.stores.redis.NewestImport;
import dev.openrec.stores.redis.RedisPass;
import dev.openrec.stores.redis.ServedHistory;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** A batch job's turn in a data folder, with history listed and resolved on Spark. Batch jobs take turns. */
public final class BatchRun {
    private final Workspace workspace;
    private final Catalog catalog;
    private final Instant now;
    private final Fence fence;
    private final ServedHistory served;
    private final boolean acceptLoss;
    private final Cluster cluster;
    private final Resolution resolution;

    /** What a job does with its turn. */
    public interface Work<T> {
        T with(BatchRun run) throws IOException;
    }

    private BatchRun(
            Workspace workspace,
            Catalog catalog,
            Instant now,
            Fence fence,
            ServedHistory served,
            boolean acceptLoss,
            Cluster cluster,
            Resolution resolution) {
        this.workspace = workspace;
        this.catalog = catalog;
        this.now = now;
        this.fence = fence;
        this.served = served;
        this.acceptLoss = acceptLoss;
        this.cluster = cluster;
        this.resolution = resolution;
    }

    /** {@code job} names the run, and shows where its tasks' code is. */
    public static <T> T run(Class<?> job, Source source, Clock clock, Progress progress, Work<T> work) {
        return run(job, Resolution.Purpose.CHECK, source, clock, progress, work);
    }

    static <T> T run(
            Class<?> job, Resolution.Purpose purpose, Source source, Clock clock, Progress progress, Work<T> work) {
        Consumer<String> whenBusy = Workspace.batchQueue(source.data(), source.waitForTurn(), progress);
        try (Workspace workspace = Workspace.open(source.data(), Workspace.Job.BATCH, whenBusy, progress)) {
            Catalog catalog = new Catalogs(source.data()).inUse();
            // In this order: the files then hold all that the mark vouches for, and the clock is not behind it.
            Optional<Instant> mark = source.data().streamMark();
            Instant now = clock.instant();
            Reading reading = Reading.of(source, workspace, progress);
            ServedHistory served = ServedHistory.of(
                    reading.history(), new HistoryInventory(source.data(), source.history()).epoch(), mark);
            try (Cluster cluster = Cluster.start(
                    job,
                    source.spark(),
                    workspace,
                    List.of(source.history()),
                    reading.history().bytes(),
                    progress)) {
                Resolution resolution = Resolution.run(
                        cluster, reading, purpose, workspace.staging().resolve("mutations"), progress);
                return work.with(new BatchRun(
                        workspace,
                        catalog,
                        now,
                        Fence.at(now, mark),
                        served,
                        source.losses().acceptLoss(),
                        cluster,
                        resolution));
            }
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + source.data().root(), e);
        }
    }

    /** It cannot change during the turn. */
    public Catalog catalog() {
        return catalog;
    }

    public Instant now() {
        return now;
    }

    public Reading reading() {
        return resolution.reading();
    }

    /** A folder that every task can write to, and that goes with the turn. */
    public Location staging() {
        return workspace.staging();
    }

    public Recomputed recomputed() {
        return new Recomputed(resolution.ledger(), reading().history().types(), false);
    }

    public LiveEvents liveEvents() {
        return new LiveEvents(resolution.ledger());
    }

    public LatestItems items() {
        return new LatestItems(resolution.ledger());
    }

    /** Goes over Redis behind this run's fence. */
    public <T> T over(RedisPass redis, Function<Fence, T> pass) throws IOException {
        workspace.check();
        if (!redis.writes()) {
            return redis.run(fence, pass);
        }
        NewestImport newestImport = redis.origin().newestImport();
        if (!acceptLoss && !redis.takeover().adopt()) {
            newestImport.checkIsInHistory();
            served.checkNotBehind(redis.redis());
        }
        return redis.run(fence, passFence -> {
            if (acceptLoss || redis.takeover().adopt()) {
                newestImport.forget();
            }
            newestImport.note(reading().history().files());
            served.storeIn(redis.redis());
            return pass.apply(passFence);
        });
    }

    public Workspace workspace() {
        return workspace;
    }

    Fence fence() {
        return fence;
    }

    public Cluster cluster() {
        return cluster;
    }

    Resolution resolution() {
        return resolution;
    }
}
