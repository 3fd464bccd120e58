package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import java.util.List;
import java.util.Optional;

/** Reasons not to start: each would put wrong values where right ones are. */
public final class Safeguards {
    private Safeguards() {}

    /** Fails if Redis has snapshots whose events the history cannot have. */
    public static void checkNoSnapshotWouldShrink(
            Policy policy,
            ServingStore serving,
            Optional<Checkpoint> checkpoint,
            Archive archive,
            List<HistoryFile> history) {
        List<HistoryFile> events = history.stream()
                .filter(file -> file.entityType() == EntityType.EVENT && file.size() > 0)
                .toList();
        boolean wouldShrink;
        if (policy.overwriteSnapshots()
                || (checkpoint.isPresent() && serving.receipt().isPresent())) {
            wouldShrink = false;
        } else if (events.isEmpty()) {
            wouldShrink = serving.hasSnapshotThat(Snapshot::isStamped);
        } else {
            // A trial run on another Redis leaves some history, but none of it from the job that fed this one.
            wouldShrink = events.stream()
                            .flatMap(file -> archive.lineageOf(file).originals())
                            .allMatch(HistoryBatch::isFromStream)
                    && !serving.isClaimed()
                    && serving.hasSnapshotThat(json -> Snapshot.isStamped(json) && !Snapshot.hasRevision(json));
        }
        if (wouldShrink) {
            throw new OpenrecException(
                    "Redis holds snapshots from another job, and the data folder has none of that job's events. Starting"
                            + " would replace them with counts of only what Kafka still has.",
                    List.of(
                            "Point --data at the folder that holds that job's hive/ (its hdfs.output), or import its history.",
                            "To start all the same, add --overwrite-snapshots."));
        }
    }
}
