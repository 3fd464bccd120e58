package dev.openrec.recall.store;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;

/** Puts the current build back in a store that has lost it. One that the build was never given to is left alone. */
public record RecallBuildRestorer(DataFolder data, RecallBuildPublisher outlets) {
    /** The build, if there is one and a store lacks it. */
    public Optional<StoredRecallBuild> plan() throws IOException {
        RecallBuildStore builds = new RecallBuildStore(data);
        return outlets.isEmpty()
                ? Optional.empty()
                : builds.currentId()
                        .map(builds::open)
                        .filter(build -> !outlets.lacking(build).isEmpty());
    }

    /** Returns the build that it has restored. */
    public Optional<StoredRecallBuild> run(Clock clock, ProgressListener progress) throws IOException {
        if (plan().isEmpty()) {
            return Optional.empty();
        }
        try (JobWorkspace turn = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.RECALL, progress)) {
            Optional<StoredRecallBuild> due = plan();
            turn.checkLeaseHeld();
            due.ifPresent(build -> outlets.lacking(build).publish(build, clock.instant(), progress));
            return due;
        }
    }
}
