package dev.openrec.recall.store;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.JobWorkspace;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;

/**
 * Publishes the current recall build again to a store that has lost it. A store that never had the build is skipped.
 */
public record RecallBuildRestorer(DataFolder data, RecallBuildPublisher publisher) {

    /** Restores the build wherever it is missing. Returns the build if any store needed it. */
    public Optional<RecallBuildReader> run(Clock clock, ProgressListener progress) throws IOException {
        if (plan().isEmpty()) {
            return Optional.empty();
        }
        try (JobWorkspace lock = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.RECALL, progress)) {
            // Another job may have published a build while this one waited for the lock.
            Optional<RecallBuildReader> missing = plan();
            lock.checkLeaseHeld();
            missing.ifPresent(build -> publisher.storesLacking(build).publish(build, clock.instant(), progress));
            return missing;
        }
    }

    /** The current build, if there is one and a store lacks it. */
    public Optional<RecallBuildReader> plan() throws IOException {
        if (!publisher.hasStores()) {
            return Optional.empty();
        }
        RecallBuildStore builds = new RecallBuildStore(data);
        return builds.currentId()
                .map(builds::open)
                .filter(build -> publisher.storesLacking(build).hasStores());
    }
}
