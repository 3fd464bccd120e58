package dev.openrec.stream.run;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.KnownFiles;
import dev.openrec.stream.archive.KnownFiles.FolderVersion;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Positions;
import dev.openrec.stream.source.Topics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Compares a state with the data folder, Redis and Kafka at the start of a session, for every engine. It fails if going on would
 * lose records without the user having accepted that.
 *
 * @param firstStart whether this is the job's first session. {@code --accept-loss} applies only then, since the user cannot
 *     have known of a later loss.
 * @param stateName the state's location, as error messages name it
 */
public record RecoveryCheck(
        Context context, Archive archive, ServingStore serving, boolean firstStart, String stateName) {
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

    public boolean acceptsLoss() {
        return firstStart && context.policy().acceptLoss();
    }

    /** After the first start, the loss of a file that the state has already read is reported, and does not stop the stream. */
    public Archive.Listing listHistory(KnownFiles known) {
        Archive.OnLoss onLoss = acceptsLoss()
                ? Archive.OnLoss.ACCEPT
                : firstStart ? Archive.OnLoss.FAIL : Archive.OnLoss.FAIL_UNLESS_KNOWN;
        Archive.Listing listing = archive.listHistory(onLoss, known::contains);
        context.report(Vitals.Store.HISTORY, archive.problems());
        if (!acceptsLoss() && archive.problems().isEmpty()) {
            serving.checkNewestImportIsInHistory();
        }
        return listing;
    }

    /** Call it once Redis is claimed. */
    public void noteHistoryInRedis(Archive.Listing history) {
        if (acceptsLoss()) {
            serving.forgetNewestImport();
        }
        serving.noteNewestImport(history.files());
    }

    /** Says why the state must be made again, if it counts records that history no longer has. */
    public Optional<StateAhead> whyStateIsAheadOf(Archive.Listing history, KnownFiles known) {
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
        long gone = missing.reproducible() + missing.imported();
        if (gone > 0 && known.isEmpty() && now.checkpoint() == 0 && !acceptsLoss()) {
            throw new OpenrecException(
                    "The state in " + stateName + " was made from history files of which the data folder"
                            + " has none. Name the right folders with --data and --state, or add --accept-loss to start from this history.");
        }
        if (missing.imported() > 0 && !acceptsLoss()) {
            throw new OpenrecException("The data folder lacks " + missing.imported()
                    + " of the history files that the state in " + stateName
                    + " was made from, as after restoring a backup, and their records did not come from Kafka."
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

    /** Returns the positions from which Kafka must have every record. A restored folder may be older than a partition's first checkpoint. */
    public static List<Position> positionsNeeded(List<Position> inHistory, Optional<StateAhead> ahead, Topics topics) {
        return ahead.equals(Optional.of(StateAhead.FOLDER_RESTORED))
                ? Positions.withEveryPartition(inHistory, topics.ranges())
                : inHistory;
    }
}
