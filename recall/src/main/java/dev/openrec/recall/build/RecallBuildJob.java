package dev.openrec.recall.build;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOf;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.recall.model.RecallBuildRules;
import dev.openrec.recall.model.SimilarItems;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.recall.store.RecallBuildStore;
import dev.openrec.recall.store.RecallParquetFile;
import dev.openrec.recall.store.StoredRecallBuild;
import java.io.IOException;
import java.io.Serializable;
import java.time.Clock;
import java.util.List;
import java.util.UUID;

/** One build, from start to end. It becomes the current one last, so a stream never takes up one that the stores have refused. */
public record RecallBuildJob(BatchJobConfig source, RecallBuildRules rules, RecallBuildPublisher outlets) {
    /** What a run did. */
    public record Report(StoredRecallBuild build, HistoryScanPlan reading, RecallBuildPublisher.Report published) {}

    private record WrittenFile(FileLocation file, long rows) implements Serializable {}

    /** Checks all that can be checked without Spark, changes nothing, and returns what would be read. */
    public HistoryScanPlan plan() {
        HistoryScanPlan scanPlan = HistoryScanPlan.of(source);
        outlets.check();
        return scanPlan;
    }

    public Report run(Clock clock, ProgressListener progress) {
        HistoryListing.list(source.history());
        outlets.check();
        return BatchJobContext.run(RecallBuildJob.class, source, clock, progress, run -> build(run, progress));
    }

    private Report build(BatchJobContext run, ProgressListener progress) throws IOException {
        RecallTrainingEvents training = RecallTrainingEvents.in(
                run, rules.weights(), new AsOf.Now(run.now().getEpochSecond()).lastCounted());
        RecallModelTrainer trainer = new RecallModelTrainer(training, ItemEventCounts.of(training), rules);
        RecallBuildStore builds = new RecallBuildStore(source.data());
        RecallBuildStore.Staged staged = builds.stage(run.workspace(), run.now());
        for (WrittenFile part : trainer.mapSimilarItems(writingTo(run.staging()))) {
            staged.addNeighbours(part.file(), part.rows());
        }
        StoredRecallBuild build = staged.finish(
                trainer.hot(), trainer.categoriesAndTags(), source.history(), rules, trainer.counts(), outlets);
        try (JobWorkspace turn = JobWorkspace.openWhenFree(source.data(), JobWorkspace.JobKind.RECALL, progress)) {
            run.workspace().checkLeaseHeld();
            RecallBuildPublisher.Report published = outlets.publish(build, run.now(), progress);
            turn.checkLeaseHeld();
            return new Report(builds.publish(run.workspace(), build), run.reading(), published);
        }
    }

    /** Each file has a name of its own, since Spark may run a task twice. */
    private static PartitionTask<List<SimilarItems>, WrittenFile> writingTo(FileLocation folder) {
        return items -> {
            FileLocation file = folder.resolve(UUID.randomUUID().toString());
            return new WrittenFile(file, new RecallParquetFile(file).writeNeighbours(items));
        };
    }
}
