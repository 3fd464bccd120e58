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
    /** Restores the build wherever it is missing, and tells {@code progress} if it did. */
    public void restore(Clock clock, ProgressListener progress) throws IOException {
        run(clock, progress).ifPresent(build -> progress.note("Also restored" + itemsOf(build)));
    }

    /** Tells {@code progress} what {@link #restore} would do, and changes nothing. */
    public void describe(ProgressListener progress) throws IOException {
        plan().ifPresent(build -> progress.note("Would also restore" + itemsOf(build)));
    }

    /** Restores the build wherever it is missing. Returns the build if any store needed it. */
    public Optional<StoredRecallBuild> run(Clock clock, ProgressListener progress) throws IOException {
        if (plan().isEmpty()) {
            return Optional.empty();
        }
        try (JobWorkspace lock = JobWorkspace.openWhenFree(data, JobWorkspace.JobKind.RECALL, progress)) {
            // Another job may have published a build while this one waited for the lock.
            Optional<StoredRecallBuild> missing = plan();
            lock.checkLeaseHeld();
            missing.ifPresent(build -> publisher.storesLacking(build).publish(build, clock.instant(), progress));
            return missing;
        }
    }

    /** The current build, if there is one and a store lacks it. */
    private Optional<StoredRecallBuild> plan() throws IOException {
        if (!publisher.hasStores()) {
            return Optional.empty();
        }
        RecallBuildStore builds = new RecallBuildStore(data);
        return builds.currentId()
                .map(builds::open)
                .filter(build -> publisher.storesLacking(build).hasStores());
    }

    private static String itemsOf(StoredRecallBuild build) {
        return " the similar and hot items of the recall build " + build.id() + ".";
    }
}
