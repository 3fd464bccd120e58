package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.runtime.StreamOptions;
import java.util.List;

/** Refuses to start a stream that would replace another job's snapshots with counts from fewer events. */
public final class StartupSnapshotOverwriteCheck {
    private StartupSnapshotOverwriteCheck() {}

    /** Fails if Redis holds snapshots whose events cannot be in {@code history}. */
    public static void check(
            StreamOptions options, StreamRedisStore serving, StreamDataFolder folder, List<HistoryFile> history) {
        if (options.overwriteSnapshots()
                || (folder.checkpoint().isPresent()
                        && serving.readCommitMarker().isPresent())) {
            return;
        }
        List<HistoryFile> events = history.stream()
                .filter(file -> file.entityType() == EntityType.EVENT && file.size() > 0)
                .toList();
        boolean wouldOverwrite;
        if (events.isEmpty()) {
            wouldOverwrite = serving.anySnapshotMatches(Snapshot::isStamped);
        } else {
            // History that only a stream has written may come from a trial run against another Redis. Such history
            // lacks the events behind data-processor's snapshots, which are the ones without a revision.
            wouldOverwrite = events.stream()
                            .flatMap(file -> folder.lineageOf(file).originals())
                            .allMatch(HistoryAppender::isFromStream)
                    && !serving.isClaimed()
                    && serving.anySnapshotMatches(json -> Snapshot.isStamped(json) && !Snapshot.hasRevision(json));
        }
        if (wouldOverwrite) {
            throw new OpenrecException(
                    "Redis holds snapshots from another job, and the data folder has none of that job's events."
                            + " Starting would replace them with counts of only what Kafka still has.",
                    List.of(
                            "Point " + OptionNameInMessage.DATA
                                    + " at the folder that holds that job's hive/ (its hdfs.output), or import its history.",
                            "To start all the same, add " + OptionNameInMessage.OVERWRITE_SNAPSHOTS + "."));
        }
    }
}
