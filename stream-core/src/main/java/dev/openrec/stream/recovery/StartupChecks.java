package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.KnownHistoryFiles.FolderVersion;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.PartitionOffsets;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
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
public record StartupChecks(
        StreamContext context, StreamDataFolder archive, ServingStore serving, boolean firstStart, String stateName) {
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
    public StreamDataFolder.ListedHistory listHistory(KnownHistoryFiles known) {
        StreamDataFolder.OnLoss onLoss = acceptsLoss()
                ? StreamDataFolder.OnLoss.ACCEPT
                : firstStart ? StreamDataFolder.OnLoss.FAIL : StreamDataFolder.OnLoss.FAIL_UNLESS_KNOWN;
        StreamDataFolder.ListedHistory listing = archive.listHistory(onLoss, known::contains);
        context.reportProblems(StreamMetrics.Store.HISTORY, archive.problems());
        if (!acceptsLoss() && archive.problems().isEmpty()) {
            serving.checkHistoryNotRolledBack();
        }
        return listing;
    }

    /** Call it once Redis is claimed. */
    public void noteHistoryInRedis(StreamDataFolder.ListedHistory history) {
        if (acceptsLoss()) {
            serving.forgetNewestImport();
        }
        serving.recordHistory(history.files());
    }

    /** Says why the state must be made again, if it counts records that history no longer has. */
    public Optional<StateAhead> whyStateIsAheadOf(StreamDataFolder.ListedHistory history, KnownHistoryFiles known) {
        FolderVersion now = history.folderVersion();
        FolderVersion before = known.folderVersion().orElse(now);
        if (before.epoch() < now.epoch()) {
            return Optional.of(StateAhead.RECORDS_REMOVED);
        }
        KnownHistoryFiles.MissingCounts missing = known.retainOnly(history.files().stream()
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
    public static List<PartitionOffset> positionsNeeded(
            List<PartitionOffset> inHistory, Optional<StateAhead> ahead, TopicClient topics) {
        return ahead.equals(Optional.of(StateAhead.FOLDER_RESTORED))
                ? PartitionOffsets.withEveryPartition(inHistory, topics.ranges())
                : inHistory;
    }
}
