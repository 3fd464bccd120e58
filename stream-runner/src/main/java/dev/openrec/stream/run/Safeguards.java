package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.history.HistoryBatch;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.archive.KnownFiles.FolderVersion;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reasons not to start: each would put wrong values where right ones are. */
public final class Safeguards {
    /** Why a state counts records that history does not have. */
    public enum StateAhead {
        RECORDS_REMOVED("counts records that have been taken out of history"),
        FOLDER_RESTORED("is ahead of the data folder, as after restoring a backup");

        private final String description;

        StateAhead(String description) {
            this.description = description;
        }

        /** Completes the sentence "The state ...". */
        public String description() {
            return description;
        }
    }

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

    /** Lists history at a start. A loss is accepted only at the first: one that happens later has not been seen by the user. */
    public static Archive.Listing listHistory(Context context, Archive archive, KnownFiles known) {
        boolean acceptLoss = context.policy().acceptLoss()
                && context.vitals().lastCheckpoint().isEmpty();
        Archive.Listing listing = archive.listHistory(acceptLoss, known::contains);
        context.report(Vitals.Store.HISTORY, List.of());
        return listing;
    }

    /**
     * Says why the state must be made again, if it counts records that history no longer has. Fails if those records would be lost
     * without the user having accepted that.
     */
    public static Optional<StateAhead> whyStateIsAheadOf(
            Archive.Listing history, Archive archive, KnownFiles known, Policy policy, String stateName) {
        FolderVersion now = history.folderVersion();
        FolderVersion before = known.folderVersion().orElse(now);
        if (before.epoch() < now.epoch()) {
            return Optional.of(StateAhead.RECORDS_REMOVED);
        }
        KnownFiles.Missing missing = known.keepOnly(history.files().stream()
                .flatMap(file -> known.contains(file)
                        ? Stream.of(file)
                        : archive.lineageOf(file).files())
                .toList());
        long gone = missing.fromStream() + missing.others();
        if (gone > 0 && known.isEmpty() && !policy.acceptLoss()) {
            throw new OpenrecException(
                    "The state in " + stateName + " was made from history files of which the data folder"
                            + " has none. Name the right folders with --data and --state, or add --accept-loss to start from this history.");
        }
        if (missing.others() > 0 && !policy.acceptLoss()) {
            throw new OpenrecException(
                    "The data folder lacks " + missing.others() + " of the history files that the state in " + stateName
                            + " was made from, as after restoring a backup, and their records did not all come from Kafka."
                            + " Import them again, or add --accept-loss to go on without them.");
        }
        // A file that the state has read only in part is not among the known ones, so the checkpoints are compared too.
        if (gone > 0
                || before.epoch() > now.epoch()
                || (now.checkpoint() > 0 && before.checkpoint() > now.checkpoint())) {
            return Optional.of(StateAhead.FOLDER_RESTORED);
        }
        known.setFolderVersion(now);
        return Optional.empty();
    }
}
