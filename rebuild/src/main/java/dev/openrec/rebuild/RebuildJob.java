package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationCounts;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.generation.GenerationStore;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.ImportProvenance;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.HistoryResolution;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerParquetFiles;
import dev.openrec.rebuild.resolve.LiveEventDataset;
import dev.openrec.rebuild.restore.HBaseRestore;
import dev.openrec.rebuild.restore.RedisRestore;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.hbase.HBaseTimestampAllocator;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One rebuild, from start to end. The generation is published last, after it has been read back and the stores have taken
 * it, so a run that fails or is killed leaves the previous one current.
 */
public final class RebuildJob {
    private final RebuildRequest request;
    private final Clock clock;
    private final ProgressListener progress;
    private final @Nullable RedisBatchPass redis;

    public RebuildJob(RebuildRequest request, Clock clock, ProgressListener progress) {
        this.request = request;
        this.clock = clock;
        this.progress = progress;
        RedisAddress address = request.redis();
        this.redis = address == null
                ? null
                : new RedisBatchPass(
                        address,
                        new RedisOwnership(
                                address,
                                request.source().data(),
                                request.source().history()),
                        request.takeover(),
                        true,
                        progress);
    }

    /** Checks all that can be checked without Spark, changes nothing, and returns what would be read. */
    public HistoryScanPlan plan() {
        HistoryScanPlan scanPlan = HistoryScanPlan.of(request.source());
        new FeatureCatalogStore(request.source().data()).inUse();
        checkStores();
        return scanPlan;
    }

    public RebuildReport run() {
        HistoryListing.list(request.source().history());
        checkStores();
        return BatchJobContext.run(
                RebuildJob.class,
                HistoryResolution.Purpose.NEW_GENERATION,
                request.source(),
                clock,
                progress,
                this::build);
    }

    private void checkStores() {
        if (redis != null) {
            redis.check();
        }
        if (request.hbase() != null) {
            new HBaseRestore(request.hbase()).checkReachable();
        }
    }

    private RebuildReport build(BatchJobContext run) throws IOException {
        Catalog catalog = run.catalog();
        HistoryListing history = run.reading().history();
        GenerationStore generations = new GenerationStore(request.source().data());
        Generation staged =
                generations.stage(run.workspace(), run.now(), request.moment().isChosen());
        HistoryResolution.WrittenLedger written = run.resolution().writeLedgerTo(staged);
        LedgerParquetFiles.RowCounts rowCounts = written.census();
        LedgerDataset ledger =
                new LedgerDataset(run.cluster(), new LedgerParquetFiles(run.cluster(), staged.mutations()).read());
        AsOf asOf = asOf(ledger, run.now());
        RecomputedServingData all = new RecomputedServingData(ledger, history.types(), false);
        GenerationSnapshotWriter.Result folded = GenerationSnapshotWriter.run(
                run.cluster(), all, catalog, new EntityEvents.SnapshotSpec(asOf, request.tiling()), staged);
        Restored restored = restore(run, ledger, all, folded);
        GenerationCounts counts = run.resolution().counts(rowCounts, folded);
        GenerationManifest manifest = new GenerationManifest(
                GenerationManifest.FORMAT,
                staged.id(),
                asOf.asOfTimeFor(0),
                catalog.version(),
                catalog.sha256(),
                GenerationManifest.FeatureColumns.of(catalog),
                counts,
                new GenerationManifest.LedgerMetadata(
                        GenerationManifest.LedgerMetadata.RULES,
                        rowCounts.rows,
                        run.resolution().firstJunk(),
                        written.checksums()),
                staged.deleteFailedAttempts(folded.files()),
                history.folder().toString(),
                history.files(),
                ImportProvenance.of(request.source().data(), history, progress));
        generations.commit(run.workspace(), staged, manifest);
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
    private record Restored(RedisRestore.@Nullable Result redis, RebuildReport.@Nullable HBaseRowCounts rows) {}

    /** HBase is written within the pass over Redis, so that a restart of Redis in that time is noticed too. */
    private Restored restore(
            BatchJobContext run,
            LedgerDataset ledger,
            RecomputedServingData all,
            GenerationSnapshotWriter.Result folded)
            throws IOException {
        RedisBatchPass pass = redis;
        if (pass == null) {
            return new Restored(null, restoreHBase(run, ledger));
        }
        return run.runRedisPass(
                pass,
                fence -> new Restored(
                        new RedisRestore(pass.redis(), fence, request.newItems())
                                .run(run.cluster(), all, folded.files()),
                        restoreHBase(run, ledger)));
    }

    private RebuildReport.@Nullable HBaseRowCounts restoreHBase(BatchJobContext run, LedgerDataset ledger) {
        if (request.hbase() == null) {
            return null;
        }
        try {
            return new HBaseRestore(request.hbase())
                    .run(
                            ledger,
                            new HBaseTimestampAllocator(request.source().data()).next(run.fence(), run.workspace()));
        } catch (OutageException e) {
            // The pass would take it for a failover of Redis.
            throw new OpenrecException(String.valueOf(e.getMessage()), e);
        }
    }

    private AsOf asOf(LedgerDataset ledger, Instant now) {
        if (request.moment() instanceof RebuildRequest.AsOfChoice.At at) {
            return new AsOf.Fixed(at.time().getEpochSecond());
        }
        if (!request.moment().isChosen()) {
            return new AsOf.Now(now.getEpochSecond());
        }
        return new AsOf.Fixed(new LiveEventDataset(ledger)
                .newestUpTo(now.getEpochSecond())
                .orElseThrow(() -> new OpenrecException(
                        "--as-of latest needs an event, and " + request.source().history()
                                + " has no live one that is not in the future. Give a time instead.")));
    }
}
