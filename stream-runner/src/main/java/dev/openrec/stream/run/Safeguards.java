package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.archive.KnownFiles;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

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
                            .allMatch(file -> HistoryBatch.wasWrittenBy(FolderArchive.WRITER, file))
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

    /** Also forgets the files that are gone. One that a merged file holds is not. */
    public static void checkStateIsOf(
            Archive archive, List<HistoryFile> history, KnownFiles known, String stateFolder, Progress progress) {
        long gone = known.keepOnly(history.stream()
                .flatMap(file -> known.contains(file)
                        ? Stream.of(file)
                        : archive.lineageOf(file).files())
                .toList());
        if (gone > 0 && known.isEmpty()) {
            throw new OpenrecException(
                    "The state in " + stateFolder + " was made from history files of which the data folder"
                            + " has none. Name the right folders with --data and --state, or delete the state to start from this history.");
        }
        if (gone > 0) {
            progress.note("History has lost " + gone + " of the files that the state was made from. Their"
                    + " records count until the state folder is deleted.");
        }
    }
}
