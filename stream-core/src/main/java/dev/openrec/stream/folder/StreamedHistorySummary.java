package dev.openrec.stream.folder;

import dev.openrec.history.log.HistoryAppender;
import dev.openrec.history.log.HistoryFile;
import java.util.List;
import java.util.stream.Stream;

/**
 * Summarizes what streams have written to history, so that a later start can tell whether history still has the records
 * before a checkpoint's offsets. The components' names are part of the stored format.
 *
 * @param epoch the {@linkplain HistoryInventory#epoch history epoch}, not counting erasures and expiries. What those
 *     remove must not be read from Kafka again.
 * @param exclusionsVersion the version of the {@link Exclusions} that the stream's state was made under
 * @param bytes the total size of the files that streams have written, including those that compaction has merged
 * @param complete false from the time that history is found to have lost something until a stream has caught up
 */
public record StreamedHistorySummary(long epoch, long exclusionsVersion, long bytes, boolean complete) {
    /** Summarizes history as it is now. It is complete if it has lost nothing since the checkpoint. */
    public static StreamedHistorySummary of(
            StreamDataFolder.ListedHistory history, StreamDataFolder folder, StreamOffsetCheckpoint checkpoint) {
        long version = history.exclusions().version();
        long epoch = history.folderVersion().epoch() - version;
        long bytes = streamedBytesIn(
                history.files().stream().flatMap(file -> folder.lineageOf(file).originals()));
        StreamedHistorySummary recorded = checkpoint.streamedHistory();
        boolean lostNothing = recorded != null
                && recorded.complete
                && recorded.epoch == epoch
                && (recorded.bytes <= bytes || recorded.exclusionsVersion < version);
        return new StreamedHistorySummary(
                epoch, version, bytes, checkpoint.offsets().isEmpty() || lostNothing);
    }

    StreamedHistorySummary plus(List<HistoryFile> written) {
        return new StreamedHistorySummary(
                epoch, exclusionsVersion, bytes + streamedBytesIn(written.stream()), complete);
    }

    StreamedHistorySummary completed() {
        return new StreamedHistorySummary(epoch, exclusionsVersion, bytes, /* complete= */ true);
    }

    private static long streamedBytesIn(Stream<HistoryFile> files) {
        return files.filter(HistoryAppender::isFromStream)
                .mapToLong(HistoryFile::size)
                .sum();
    }
}
