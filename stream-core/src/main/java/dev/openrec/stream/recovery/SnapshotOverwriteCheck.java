package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.runtime.StreamOptions;
import java.util.List;
import java.util.Optional;

/** Reasons not to start: each would put wrong values where right ones are. */
public final class SnapshotOverwriteCheck {
    private SnapshotOverwriteCheck() {}

    /** Fails if Redis has snapshots whose events the history cannot have. */
    public static void checkNoSnapshotWouldShrink(
            StreamOptions options,
            ServingStore serving,
            Optional<StreamCheckpoint> checkpoint,
            StreamDataFolder folder,
            List<HistoryFile> history) {
        List<HistoryFile> events = history.stream()
                .filter(file -> file.entityType() == EntityType.EVENT && file.size() > 0)
                .toList();
        boolean wouldShrink;
        if (options.overwriteSnapshots()
                || (checkpoint.isPresent() && serving.readCommitMarker().isPresent())) {
            wouldShrink = false;
        } else if (events.isEmpty()) {
            wouldShrink = serving.anySnapshotMatches(Snapshot::isStamped);
        } else {
            // A trial run on another Redis leaves some history, but none of it from the job that fed this one.
            wouldShrink = events.stream()
                            .flatMap(file -> folder.lineageOf(file).originals())
                            .allMatch(HistoryAppender::isFromStream)
                    && !serving.isClaimed()
                    && serving.anySnapshotMatches(json -> Snapshot.isStamped(json) && !Snapshot.hasRevision(json));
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
