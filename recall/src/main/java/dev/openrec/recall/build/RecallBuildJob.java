package dev.openrec.recall.build;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.rebuild.BatchJobContext;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.model.SimilarItems;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.recall.store.RecallBuildReader;
import dev.openrec.recall.store.RecallBuildStore;
import dev.openrec.recall.store.RecallBuildWriter;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.UUID;

/**
 * The Spark job that computes a recall build and publishes it. The build is committed last, so a stream never loads a
 * build that the stores have refused.
 */
public record RecallBuildJob(BatchJobConfig source, RecallBuildSettings rules, RecallBuildPublisher publisher) {
    public record Report(RecallBuildReader build, HistoryScanPlan reading, RecallBuildPublisher.Report published) {}

    /** Makes the checks that need no Spark, changes nothing, and returns what a run would read. */
    public HistoryScanPlan plan() {
        HistoryScanPlan scanPlan = HistoryScanPlan.of(source);
        publisher.check();
        return scanPlan;
    }

    public Report run(Clock clock, ProgressListener progress) {
        HistoryListing.list(source.history());
        publisher.check();
        return BatchJobContext.runOnSpark("recallbuild", source, clock, progress, run -> build(run, progress));
    }

    private Report build(BatchJobContext run, ProgressListener progress) throws IOException {
        long upTo = new AsOfTime.Now(run.now().getEpochSecond()).lastCounted();
        RecallModelTrainer trainer = new RecallModelTrainer(run, rules, upTo);
        RecallBuildStore builds = new RecallBuildStore(source.data());
        RecallBuildWriter writer = builds.stage(run.workspace(), run.now());
        for (RecallBuildWriter.NeighboursFile file : trainer.mapSimilarItems(writingTo(run.staging()))) {
            writer.addNeighbours(file);
        }
        writer.writeHot(trainer.hot());
        writer.writeCategoriesAndTags(trainer.categoriesAndTags());
        RecallBuildReader build = writer.finish(source.history(), rules, trainer.counts(), publisher);
        try (JobWorkspace lock = JobWorkspace.openWhenFree(source.data(), JobWorkspace.JobKind.RECALL, progress)) {
            run.workspace().checkLeaseHeld();
            RecallBuildPublisher.Report published = publisher.publish(build, run.now(), progress);
            lock.checkLeaseHeld();
            return new Report(builds.commit(run.workspace(), build), run.scanPlan(), published);
        }
    }

    /** Each file gets a random name, because Spark may run a task twice. */
    private static PartitionTask<List<SimilarItems>, RecallBuildWriter.NeighboursFile> writingTo(FileLocation folder) {
        return items -> RecallBuildWriter.writeNeighbours(
                folder.resolve(UUID.randomUUID().toString()), items);
    }
}
