package dev.openrec.stores.recall;

import dev.openrec.core.Progress;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;

/** Puts the current build back in a store that has lost it. One that the build was never given to is left alone. */
public record RecallRestore(DataFolder data, Outlets outlets) {
    /** The build, if there is one and a store lacks it. */
    public Optional<Build> plan() throws IOException {
        Builds builds = new Builds(data);
        return outlets.isEmpty()
                ? Optional.empty()
                : builds.currentId()
                        .map(builds::open)
                        .filter(build -> !outlets.lacking(build).isEmpty());
    }

    /** Returns the build that it has restored. */
    public Optional<Build> run(Clock clock, Progress progress) throws IOException {
        if (plan().isEmpty()) {
            return Optional.empty();
        }
        try (Workspace turn = Workspace.await(data, Workspace.Job.RECALL, progress)) {
            Optional<Build> due = plan();
            turn.check();
            due.ifPresent(build -> outlets.lacking(build).publish(build, clock.instant(), progress));
            return due;
        }
    }
}
