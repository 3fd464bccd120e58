package dev.openrec.recall;

import dev.openrec.core.Progress;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.recall.BuildRules;
import dev.openrec.core.recall.Neighbours;
import dev.openrec.rebuild.BatchRun;
import dev.openrec.rebuild.Reading;
import dev.openrec.rebuild.Source;
import dev.openrec.rebuild.Task;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.History;
import dev.openrec.stores.recall.Build;
import dev.openrec.stores.recall.BuildFile;
import dev.openrec.stores.recall.Builds;
import dev.openrec.stores.recall.Outlets;
import java.io.IOException;
import java.io.Serializable;
import java.time.Clock;
import java.util.List;
import java.util.UUID;

/** One build, from start to end. It becomes the current one last, so a stream never takes up one that the stores have refused. */
public record RecallBuild(Source source, BuildRules rules, Outlets outlets) {
    /** What a run did. */
    public record Report(Build build, Reading reading, Outlets.Report published) {}

    private record Part(Location file, long rows) implements Serializable {}

    /** Checks all that can be checked without Spark, changes nothing, and returns what would be read. */
    public Reading plan() {
        Reading reading = Reading.of(source);
        outlets.check();
        return reading;
    }

    public Report run(Clock clock, Progress progress) {
        History.list(source.history());
        outlets.check();
        return BatchRun.run(RecallBuild.class, source, clock, progress, run -> build(run, progress));
    }

    private Report build(BatchRun run, Progress progress) throws IOException {
        Interest interest =
                Interest.in(run, rules.weights(), new AsOf.Now(run.now().getEpochSecond()).lastCounted());
        Learning learning = new Learning(interest, Census.of(interest), rules);
        Builds builds = new Builds(source.data());
        Builds.Staged staged = builds.stage(run.workspace(), run.now());
        for (Part part : learning.eachPartition(writingTo(run.staging()))) {
            staged.addNeighbours(part.file(), part.rows());
        }
        Build build =
                staged.finish(learning.hot(), learning.labels(), source.history(), rules, learning.counts(), outlets);
        try (Workspace turn = Workspace.await(source.data(), Workspace.Job.RECALL, progress)) {
            run.workspace().check();
            Outlets.Report published = outlets.publish(build, run.now(), progress);
            turn.check();
            return new Report(builds.publish(run.workspace(), build), run.reading(), published);
        }
    }

    /** Each file has a name of its own, since Spark may run a task twice. */
    private static Task<List<Neighbours>, Part> writingTo(Location folder) {
        return items -> {
            Location file = folder.resolve(UUID.randomUUID().toString());
            return new Part(file, new BuildFile(file).writeNeighbours(items));
        };
    }
}
