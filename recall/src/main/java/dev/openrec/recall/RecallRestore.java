package dev.openrec.recall;

import dev.openrec.core.Progress;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.recall.Builds;
import dev.openrec.stores.recall.Outlets;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;

/** Puts the current build back in a store that has lost it. It needs no Spark. */
public record RecallRestore(DataFolder data, Outlets outlets) {
    /** The build, if there is one and a store lacks it. */
    public Optional<String> plan() throws IOException {
        return new Builds(data).currentId().filter(id -> !outlets.lacking(id).isEmpty());
    }

    /** Returns the build that it has restored. */
    public Optional<String> run(Clock clock, Progress progress) throws IOException {
        if (plan().isEmpty()) {
            return Optional.empty();
        }
        try (Workspace turn = Workspace.await(data, Workspace.Job.BATCH, progress)) {
            Optional<String> due = plan();
            turn.check();
            due.ifPresent(id -> outlets.lacking(id).publish(new Builds(data).open(id), clock.instant(), progress));
            return due;
        }
    }
}
