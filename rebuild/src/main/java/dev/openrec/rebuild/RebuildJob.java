package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UserOption;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.generation.GenerationStore;
import dev.openrec.history.generation.SnapshotParquetFile;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.ImportProvenance;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryResolution;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.restore.HBaseRestore;
import dev.openrec.rebuild.restore.RedisRestore;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.hbase.HBaseTimestampAllocator;
import dev.openrec.serving.redis.RedisOwnership;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes a new generation from history, and restores Redis and HBase from it. The generation is committed last, after
 * it has been verified and written to the stores, so a run that fails or is killed leaves the previous generation
 * current.
 */
public final class RebuildJob {
    private final RebuildRequest request;
    private final BatchJobConfig config;
    private final Clock clock;
    private final ProgressListener progress;
    private final @Nullable RedisBatchPass redis;

    public RebuildJob(RebuildRequest request, Clock clock, ProgressListener progress) {
        this.request = request;
        this.config = request.config();
        this.clock = clock;
        this.progress = progress;
        RedisAddress address = request.redis();
        this.redis = address == null
                ? null
                : RedisBatchPass.writing(
                        new RedisOwnership(address, config.data(), config.history()), request.takeover(), progress);
    }

    /** Runs the checks that need no Spark, and returns what a run would read. It changes nothing. */
    public HistoryScanPlan plan() {
        HistoryScanPlan scanPlan = HistoryScanPlan.of(config);
        new FeatureCatalogStore(config.data()).inUse();
        checkStores();
        return scanPlan;
    }

    public RebuildReport run() {
        HistoryListing.list(config.history());
        checkStores();
        return BatchJobContext.run(
                "rebuild", HistoryResolution.Purpose.NEW_GENERATION, config, clock, progress, this::build);
    }

    private void checkStores() {
        if (redis != null) {
            redis.check();
        }
        if (request.hbase() != null) {
            new HBaseRestore(request.hbase()).checkReachable();
        }
    }

    private RebuildReport build(BatchJobContext context) throws IOException {
        Catalog catalog = context.catalog();
        HistoryListing history = context.scanPlan().history();
        GenerationStore generations = new GenerationStore(config.data());
        Generation staged = request.asOf().isChosen()
                ? generations.stageAsOf(context.workspace(), context.now())
                : generations.stageCurrent(context.workspace(), context.now());

        HistoryResolution.WrittenLedger written = context.resolution().writeLedgerTo(staged);
        AsOf asOf = asOf(written.ledger(), context.now());
        RecomputedServingData data = new RecomputedServingData(written.ledger(), history.types());
        GenerationSnapshotWriter.Output snapshots = GenerationSnapshotWriter.write(
                context, data, new EntityEvents.SnapshotSpec(asOf, request.tiling()), staged);
        Restored restored = restore(context, written.ledger(), data, snapshots.files);

        Long newest = snapshots.newestCountedEvent();
        GenerationManifest manifest = new GenerationManifest(
                GenerationManifest.FORMAT,
                staged.id(),
                asOf.asOfTimeFor(0),
                catalog.version(),
                catalog.sha256(),
                GenerationManifest.FeatureColumns.of(catalog),
                context.resolution().counts(written, snapshots.countedEvents, newest, snapshots.snapshotsByKind),
                written.metadata(),
                staged.deleteFailedAttempts(snapshots.files),
                history.folder().toString(),
                history.files(),
                ImportProvenance.of(config.data(), history, progress));
        generations.commit(context.workspace(), staged, manifest);
        long oldestWindowStart = manifest.asOfTime() - catalog.longestWindow().toSeconds();
        return new RebuildReport(
                manifest,
                context.scanPlan(),
                written.metadata().firstJunk(),
                newest != null && newest < oldestWindowStart,
                snapshots.busiestUser(),
                restored.redis() == null ? null : restored.redis().writes(),
                restored.redis() == null ? null : restored.redis().wrongType(),
                restored.hbase(),
                generations.prune(context.workspace(), request.keepGenerations()));
    }

    /** A component is null if the request does not name that store. */
    private record Restored(RedisRestore.@Nullable Result redis, HBaseRestore.@Nullable RowCounts hbase) {}

    /** Writes HBase inside the Redis pass, so that the pass also notices a restart of Redis during the HBase writes. */
    private Restored restore(
            BatchJobContext context,
            LedgerDataset ledger,
            RecomputedServingData data,
            List<SnapshotParquetFile> snapshots)
            throws IOException {
        RedisBatchPass pass = redis;
        if (pass == null) {
            return new Restored(null, restoreHBase(context, ledger));
        }
        return context.runRedisPass(pass, fence -> {
            RedisRestore restore = new RedisRestore(pass.redis(), fence, request.newItems());
            return new Restored(restore.run(context.cluster(), data, snapshots), restoreHBase(context, ledger));
        });
    }

    private HBaseRestore.@Nullable RowCounts restoreHBase(BatchJobContext context, LedgerDataset ledger) {
        if (request.hbase() == null) {
            return null;
        }
        try {
            long timestamp = new HBaseTimestampAllocator(config.data())
                    .next(context.input().fence(), context.workspace());
            return new HBaseRestore(request.hbase()).run(ledger, timestamp);
        } catch (OutageException e) {
            // The Redis pass would mistake an OutageException for a failover of Redis.
            throw new OpenrecException(String.valueOf(e.getMessage()), e);
        }
    }

    private AsOf asOf(LedgerDataset ledger, Instant now) {
        if (request.asOf() instanceof RebuildRequest.AsOfChoice.At at) {
            return new AsOf.Fixed(at.time().getEpochSecond());
        }
        if (!request.asOf().isChosen()) {
            return new AsOf.Now(now.getEpochSecond());
        }
        return new AsOf.Fixed(ledger.newestEventTimeUpTo(now.getEpochSecond())
                .orElseThrow(() -> new OpenrecException(UserOption.AS_OF + " latest needs an event, and "
                        + config.history() + " has no live event up to the present. Give a time instead.")));
    }
}
