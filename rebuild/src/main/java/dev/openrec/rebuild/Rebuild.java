package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.generation.Counts;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Manifest;
import dev.openrec.stores.hbase.RebuildTimestamps;
import dev.openrec.stores.history.History;
import dev.openrec.stores.history.InputManifest;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisPass;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One rebuild, from start to end. The generation is published last, after it has been read back and the stores have taken
 * it, so a run that fails or is killed leaves the previous one current.
 */
public final class Rebuild {
    private final RebuildRequest request;
    private final Clock clock;
    private final Progress progress;
    private final @Nullable RedisPass redis;

    public Rebuild(RebuildRequest request, Clock clock, Progress progress) {
        this.request = request;
        this.clock = clock;
        this.progress = progress;
        RedisAddress address = request.redis();
        this.redis = address == null
                ? null
                : new RedisPass(
                        address,
                        new Origin(
                                address,
                                request.source().data(),
                                request.source().history()),
                        request.takeover(),
                        true,
                        progress);
    }

    /** Checks all that can be checked without Spark, changes nothing, and returns what would be read. */
    public Reading plan() {
        Reading reading = Reading.of(request.source());
        new Catalogs(request.source().data()).inUse();
        checkStores();
        return reading;
    }

    public RebuildReport run() {
        History.list(request.source().history());
        checkStores();
        return BatchRun.run(
                Rebuild.class, Resolution.Purpose.NEW_GENERATION, request.source(), clock, progress, this::build);
    }

    private void checkStores() {
        if (redis != null) {
            redis.check();
        }
        if (request.hbase() != null) {
            new HBaseRestore(request.hbase()).checkReachable();
        }
    }

    private RebuildReport build(BatchRun run) throws IOException {
        Catalog catalog = run.catalog();
        History history = run.reading().history();
        Generations generations = new Generations(request.source().data());
        Generation staged =
                generations.stage(run.workspace(), run.now(), request.moment().isChosen());
        Resolution.Settled settled = run.resolution().settleIn(staged);
        LedgerFiles.Census census = settled.census();
        Ledger ledger = new Ledger(run.cluster(), new LedgerFiles(run.cluster(), staged.mutations()).read());
        AsOf asOf = asOf(ledger, run.now());
        Recomputed all = new Recomputed(ledger, history.types(), false);
        Folding.Result folded =
                Folding.run(run.cluster(), all, catalog, new Activity.View(asOf, request.tiling()), staged);
        Restored restored = restore(run, ledger, all, folded);
        Counts counts = run.resolution().counts(census, folded);
        Manifest manifest = new Manifest(
                Manifest.FORMAT,
                staged.id(),
                asOf.timeGiven(0),
                catalog.version(),
                catalog.sha256(),
                Manifest.Columns.of(catalog),
                counts,
                new Manifest.Ledger(
                        Manifest.Ledger.RULES, census.rows, run.resolution().firstJunk(), settled.checksums()),
                staged.settleOn(folded.files()),
                history.folder().toString(),
                history.files(),
                InputManifest.of(request.source().data(), history, progress));
        run.workspace().check();
        generations.publish(staged, manifest);
        Long newest = counts.newestCountedEvent();
        return new RebuildReport(
                manifest,
                run.reading(),
                run.resolution().firstJunk(),
                newest != null
                        && newest
                                < manifest.asOfTime() - catalog.longestWindow().toSeconds(),
                folded.busiestUser(),
                restored.redis() == null ? null : restored.redis().writes(),
                restored.redis() == null ? null : restored.redis().wrongType(),
                restored.rows(),
                generations.prune(run.workspace(), request.keepGenerations()));
    }

    /** Each is null for a store that was left alone. */
    private record Restored(RedisRestore.@Nullable Result redis, RebuildReport.@Nullable Rows rows) {}

    /** HBase is written within the pass over Redis, so that a restart of Redis in that time is noticed too. */
    private Restored restore(BatchRun run, Ledger ledger, Recomputed all, Folding.Result folded) throws IOException {
        RedisPass pass = redis;
        if (pass == null) {
            return new Restored(null, restoreHBase(run, ledger));
        }
        return run.over(
                pass,
                fence -> new Restored(
                        new RedisRestore(pass.redis(), fence, request.newItems())
                                .run(run.cluster(), all, folded.files()),
                        restoreHBase(run, ledger)));
    }

    private RebuildReport.@Nullable Rows restoreHBase(BatchRun run, Ledger ledger) {
        if (request.hbase() == null) {
            return null;
        }
        try {
            return new HBaseRestore(request.hbase())
                    .run(ledger, new RebuildTimestamps(request.source().data()).next(run.fence(), run.workspace()));
        } catch (OutageException e) {
            // The pass would take it for a failover of Redis.
            throw new OpenrecException(String.valueOf(e.getMessage()), e);
        }
    }

    private AsOf asOf(Ledger ledger, Instant now) {
        if (request.moment() instanceof RebuildRequest.Moment.At at) {
            return new AsOf.Fixed(at.time().getEpochSecond());
        }
        if (!request.moment().isChosen()) {
            return new AsOf.Now(now.getEpochSecond());
        }
        return new AsOf.Fixed(new LiveEvents(ledger)
                .newestUpTo(now.getEpochSecond())
                .orElseThrow(() -> new OpenrecException(
                        "--as-of latest needs an event, and " + request.source().history()
                                + " has no live one that is not in the future. Give a time instead.")));
    }
}
