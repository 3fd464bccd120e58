package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.OutageException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.generation.SnapshotParquetFile;
import dev.openrec.history.log.HistoryInputProvenance;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryResolution;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.restore.HBaseRestorer;
import dev.openrec.rebuild.restore.RedisRestorer;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.serving.hbase.HBaseAddress;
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
 *
 * @param redis null if Redis is not to be restored
 * @param hbase null if HBase is not to be restored
 */
public record RebuildJob(
        BatchJobConfig config,
        AsOfChoice asOf,
        @Nullable RedisAddress redis,
        @Nullable HBaseAddress hbase,
        RedisTakeoverOptions takeover,
        NewItemsRule newItems,
        TilingPolicy tiling,
        int keepGenerations) {

    public RebuildJob {
        if ((redis != null || hbase != null) && asOf.isChosen()) {
            throw new UsageException(OptionNameInMessage.AS_OF
                    + " writes files only: features of another time must not be served. Leave out "
                    + OptionNameInMessage.AS_OF + " or " + OptionNameInMessage.REDIS + ".");
        }
    }

    /** The as-of time of the features: the present, the time of the newest event, or a given time. */
    public sealed interface AsOfChoice {
        default boolean isChosen() {
            return !(this instanceof Present);
        }

        record Present() implements AsOfChoice {}

        record NewestEvent() implements AsOfChoice {}

        record At(Instant time) implements AsOfChoice {}
    }

    /** A component is null if the job does not restore that store. */
    private record Restored(RedisRestorer.@Nullable Result redis, HBaseRestorer.@Nullable RowCounts hbase) {}

    /** Runs the checks that need no Spark, and returns what a run would read. It changes nothing. */
    public HistoryScanPlan plan(ProgressListener progress) {
        HistoryScanPlan scanPlan = HistoryScanPlan.of(config);
        new FeatureCatalogStore(config.data()).inUse();
        checkStores(progress);
        return scanPlan;
    }

    public RebuildReport run(Clock clock, ProgressListener progress) {
        HistoryListing.list(config.history());
        checkStores(progress);
        return BatchJobContext.run(
                "rebuild", HistoryResolution.Purpose.NEW_GENERATION, config, clock, progress, this::build);
    }

    private void checkStores(ProgressListener progress) {
        if (redis != null) {
            config.redisPass(redis, takeover, progress).check();
        }
        if (hbase != null) {
            new HBaseRestorer(hbase).checkReachable();
        }
    }

    private RebuildReport build(BatchJobContext context) throws IOException {
        Catalog catalog = context.catalog();
        HistoryListing history = context.scanPlan().history();
        RebuildGenerationStore generations = new RebuildGenerationStore(config.data());
        RebuildGeneration staged = asOf.isChosen()
                ? generations.stageAsOf(context.workspace(), context.now())
                : generations.stageCurrent(context.workspace(), context.now());

        HistoryResolution.WrittenLedger written = context.resolution().writeLedgerTo(staged);
        AsOfTime featuresAsOf = resolveAsOf(written.ledger(), context.now());
        RecomputedServingData data = new RecomputedServingData(written.ledger(), history.types());
        RebuildSnapshotWriter.Output snapshots =
                RebuildSnapshotWriter.write(context, data, new EntityEvents.SnapshotSpec(featuresAsOf, tiling), staged);
        Restored restored = restore(context, written.ledger(), data, snapshots.files);

        Long newest = snapshots.newestCountedEvent();
        RebuildGenerationManifest manifest = new RebuildGenerationManifest(
                RebuildGenerationManifest.FORMAT,
                staged.id(),
                featuresAsOf.asOfTimeFor(0),
                catalog.version(),
                catalog.sha256(),
                RebuildGenerationManifest.FeatureColumns.of(catalog),
                context.resolution().counts(written, snapshots.countedEvents, newest, snapshots.snapshotsByKind),
                written.metadata(),
                staged.deleteFailedAttempts(snapshots.files),
                history.folder().toString(),
                history.files(),
                HistoryInputProvenance.of(config.data(), history, context.progress()));
        generations.commit(context.workspace(), staged, manifest);
        long oldestWindowStart = manifest.asOfTime() - catalog.longestWindow().toSeconds();
        return new RebuildReport(
                manifest,
                context.scanPlan(),
                written.metadata().firstJunk(),
                newest != null && newest < oldestWindowStart,
                snapshots.busiestUser(),
                restored.redis(),
                restored.hbase(),
                generations.prune(context.workspace(), keepGenerations));
    }

    /** Writes HBase inside the Redis pass, so that the pass also notices a restart of Redis during the HBase writes. */
    private Restored restore(
            BatchJobContext context,
            LedgerDataset ledger,
            RecomputedServingData data,
            List<SnapshotParquetFile> snapshots)
            throws IOException {
        if (redis == null) {
            return new Restored(null, restoreHBase(context, ledger));
        }
        RedisBatchPass pass = config.redisPass(redis, takeover, context.progress());
        return context.runRedisPass(pass, fence -> {
            RedisRestorer restore = new RedisRestorer(pass.redis(), fence, newItems);
            return new Restored(restore.run(context.cluster(), data, snapshots), restoreHBase(context, ledger));
        });
    }

    private HBaseRestorer.@Nullable RowCounts restoreHBase(BatchJobContext context, LedgerDataset ledger) {
        if (hbase == null) {
            return null;
        }
        try {
            return new HBaseRestorer(hbase).run(ledger, context.input().fence(), context.workspace());
        } catch (OutageException e) {
            // The Redis pass would mistake an OutageException for a failover of Redis.
            throw new OpenrecException(String.valueOf(e.getMessage()), e);
        }
    }

    private AsOfTime resolveAsOf(LedgerDataset ledger, Instant now) {
        if (asOf instanceof AsOfChoice.At at) {
            return new AsOfTime.Fixed(at.time().getEpochSecond());
        }
        if (!asOf.isChosen()) {
            return new AsOfTime.Now(now.getEpochSecond());
        }
        return new AsOfTime.Fixed(ledger.newestEventTimeUpTo(now.getEpochSecond())
                .orElseThrow(() -> new OpenrecException(OptionNameInMessage.AS_OF + " latest needs an event, and "
                        + config.history() + " has no live event up to the present. Give a time instead.")));
    }
}
