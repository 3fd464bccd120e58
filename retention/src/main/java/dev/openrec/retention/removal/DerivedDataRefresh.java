package dev.openrec.retention.removal;

import dev.openrec.backfill.daily.DailyBackfillJob;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.time.DayRange;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.folder.RemovalRecord;
import dev.openrec.history.folder.RemovalStore;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.build.RecallBuildJob;
import dev.openrec.recall.store.RecallBuildManifest;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.recall.store.RecallBuildStore;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;

/**
 * The last step of an erasure: it computes the daily partitions and the recall build again, since they count the erased
 * users' events, and then records that the erasure has finished.
 */
record DerivedDataRefresh(BatchJobConfig source, RecallBuildPublisher recall) {
    ErasureReport plan(ErasureReport report) throws IOException {
        return report.withDerivedData(
                new DailyPartitions(source.data()).all().size(),
                new RecallBuildStore(source.data()).currentId().isPresent());
    }

    ErasureReport run(ErasureReport report, Clock clock, ProgressListener progress) throws IOException {
        DataFolder data = source.data();
        RemovalStore removals = new RemovalStore(data);
        RemovalRecord record = removals.current();
        if (!record.erasureUnfinished()) {
            return report;
        }
        // Taking a lease deletes what a killed job of that kind has staged.
        JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.TRAINING_SET, progress)
                .close();
        JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.EXPORT, progress).close();
        boolean hasEvents =
                new RebuildGenerationStore(data).current().manifest().counts().events() > 0;
        long partitions = refreshDaily(hasEvents, record.cutOff(), clock, progress);
        RecallBuildStore builds = new RecallBuildStore(data);
        Optional<RecallBuildManifest> build =
                builds.currentId().map(id -> builds.open(id).manifest());
        if (build.isPresent() && hasEvents) {
            new RecallBuildJob(source, build.get().rules(), recall.replacing(build.get())).run(clock, progress);
        }
        try (JobWorkspace workspace = JobWorkspace.openForBatchJob(data, JobWorkspace.WhenBusy.WAIT, progress)) {
            if (hasEvents) {
                builds.deleteAllButCurrent(workspace);
            } else {
                data.recall().deleteRecursively();
            }
            RemovalRecord latest = removals.current();
            if (latest.erasureVersion() == record.erasureVersion()) {
                removals.replace(workspace, latest.withErasureFinished());
            }
        }
        return report.withDerivedData(partitions, build.isPresent());
    }

    /** Returns how many partitions it has written or deleted. It deletes those that cannot be computed any more. */
    private long refreshDaily(boolean hasEvents, long cutOff, Clock clock, ProgressListener progress)
            throws IOException {
        DailyPartitions daily = new DailyPartitions(source.data());
        List<EntityKind> known = new FeatureCatalogStore(source.data()).inUse().kinds();
        long changed;
        try (JobWorkspace lease = JobWorkspace.openForBatchJob(source.data(), JobWorkspace.WhenBusy.WAIT, progress)) {
            changed = daily.delete(partition -> !hasEvents
                    || !known.contains(partition.kind())
                    || partition.day().isBefore(EpochTime.dayOf(cutOff)));
        }
        List<DailyPartitions.Partition> left = daily.all();
        for (DayRange days : DayRange.consecutiveRanges(
                left.stream().map(DailyPartitions.Partition::day).toList())) {
            List<EntityKind> kinds = left.stream()
                    .filter(partition -> days.contains(partition.day()))
                    .map(DailyPartitions.Partition::kind)
                    .distinct()
                    .toList();
            changed += new DailyBackfillJob(
                            source, days, kinds, DailyBackfillJob.DEFAULT_STEP_DAYS, /* dryRun= */ false)
                    .run(clock, progress)
                    .plan()
                    .due()
                    .size();
        }
        return changed;
    }
}
