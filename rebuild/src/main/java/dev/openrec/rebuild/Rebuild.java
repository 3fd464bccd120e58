package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.generation.Counts;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Manifest;
import dev.openrec.stores.history.History;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One rebuild, from start to end. The generation is published last, after it has been read back and the stores have taken
 * it, so a run that fails or is killed leaves the previous one current.
 */
public final class Rebuild {
    private final RebuildRequest request;
    private final Clock clock;
    private final Progress progress;
    private final @Nullable Origin origin;

    public Rebuild(RebuildRequest request, Clock clock, Progress progress) {
        this.request = request;
        this.clock = clock;
        this.progress = progress;
        RedisAddress redis = request.redis();
        this.origin = redis == null ? null : new Origin(redis, request.data(), request.history());
    }

    /** Checks all that can be checked without Spark, changes nothing, and returns the history that would be read. */
    public History plan() {
        History history = History.list(request.history());
        if (origin != null && request.adopt()) {
            origin.checkReachable();
        } else if (origin != null) {
            origin.check();
        }
        if (request.hbase() != null) {
            new HBaseRestore(request.hbase()).checkReachable();
        }
        return history;
    }

    public RebuildReport run() {
        plan();
        try (Workspace workspace = Workspace.open(request.data(), Workspace.Job.BATCH, this::waitOrGiveUp, progress)) {
            // The mark must be read before the files are listed: then they hold all that it vouches for.
            Instant now = clock.instant();
            Fence fence = Fence.at(now, request.data().streamMark());
            History history = History.list(request.history());
            return build(workspace, history, now, fence);
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + request.data().root(), e);
        }
    }

    private RebuildReport build(Workspace workspace, History history, Instant now, Fence fence) throws IOException {
        Generations generations = new Generations(request.data());
        Generation staged = generations.stage(workspace, now, request.moment().isChosen());
        Resolution.Result resolved;
        Folding.Result folded;
        AsOf asOf;
        Map<RebuildReport.Served, RebuildReport.Writes> writes;
        RebuildReport.Rows rows = null;
        try (Cluster cluster = Cluster.start(request.master(), workspace.scratch(), history.bytes(), progress)) {
            resolved = Resolution.run(cluster, history, staged);
            asOf = asOf(resolved, now);
            folded = Folding.run(cluster, request.catalog(), asOf, staged);
            writes = restore(new Ledger(cluster, staged), resolved, folded, fence);
            if (request.hbase() != null) {
                rows = new HBaseRestore(request.hbase()).run(new Ledger(cluster, staged), fence.revision());
            }
        }
        Catalog catalog = request.catalog();
        Counts counts = resolved.with(folded);
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                staged.id(),
                asOf.timeGiven(0),
                catalog.version(),
                catalog.sha256(),
                Manifest.Columns.of(catalog),
                counts,
                staged.settleOn(folded.files()),
                history.folder().toString(),
                history.files());
        workspace.check();
        generations.publish(staged, manifest);
        Long newest = counts.newestCountedEvent();
        return new RebuildReport(
                manifest,
                resolved.firstJunk(),
                newest != null
                        && newest
                                < manifest.asOfTime() - catalog.longestWindow().toSeconds(),
                folded.busiestUser(),
                writes,
                rows,
                generations.prune(workspace, request.keepGenerations()));
    }

    private AsOf asOf(Resolution.Result resolved, Instant now) {
        if (request.moment() instanceof RebuildRequest.Moment.At at) {
            return new AsOf.Fixed(at.time().getEpochSecond());
        }
        if (!request.moment().isChosen()) {
            return new AsOf.Now(now.getEpochSecond());
        }
        Long newest = resolved.newestEvent();
        if (newest == null) {
            throw new OpenrecException("--as-of latest needs an event, and " + request.history()
                    + " has no live one. Give a time instead.");
        }
        return new AsOf.Fixed(newest);
    }

    private @Nullable Map<RebuildReport.Served, RebuildReport.Writes> restore(
            Ledger ledger, Resolution.Result resolved, Folding.Result folded, Fence fence) {
        RedisAddress redis = request.redis();
        if (redis == null || origin == null) {
            return null;
        }
        if (request.adopt()) {
            origin.adopt();
        } else {
            origin.claim();
        }
        origin.announceBatchJob();
        Map<RebuildReport.Served, RebuildReport.Writes> writes =
                new RedisRestore(redis, fence, request.newItems()).run(ledger, resolved.types(), folded.files());
        origin.checkStillClaimed();
        return writes;
    }

    private void waitOrGiveUp(String holder) {
        String busy = "Another rebuild is running on " + request.data().root() + " (" + holder + ").";
        if (!request.waitForTurn()) {
            throw new OpenrecException(busy + " Add --wait to queue behind it.");
        }
        progress.note(busy + " Waiting for it.");
    }
}
