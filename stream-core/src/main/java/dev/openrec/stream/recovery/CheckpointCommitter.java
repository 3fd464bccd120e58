package dev.openrec.stream.recovery;

import dev.openrec.core.OutageException;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.folder.PendingHistoryFiles;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits a checkpoint in the order that every engine shares:
 *
 * <ol>
 *   <li>Move the staged history files and rejected records into the data folder.
 *   <li>Record in the data folder how far those files cover the topics.
 *   <li>Commit the engine's state.
 *   <li>Advance the durable watermark.
 *   <li>Commit the consumer group's offsets.
 * </ol>
 *
 * <p>A crash may stop the sequence anywhere. No offset is committed before its record is in the data folder, and a
 * record that is read twice still counts once. Steps 4 and 5 depend only on history, so they need not wait for the
 * state to reach the disk.
 */
public final class CheckpointCommitter {
    /**
     * What an engine has read since its previous checkpoint.
     *
     * @param historyOffsets how far the data folder covers the topics once it has {@code files}
     * @param groupOffsets how far the state has read; empty while the engine is still loading history
     * @param watermark the next durable watermark. With {@code files}, history has the input of every write up to this
     *     revision. It is null until the engine has caught up, since Redis may until then be ahead of history.
     * @param newestExpiredEvent see {@link StreamOffsetCheckpoint#newestExpiredEvent}
     */
    public record PendingCheckpoint(
            PendingHistoryFiles files,
            List<PartitionOffset> historyOffsets,
            List<PartitionOffset> groupOffsets,
            long lag,
            @Nullable Instant watermark,
            long newestExpiredEvent) {}

    private final StreamContext context;
    private final StreamDataFolder folder;
    private final Consumer<List<PartitionOffset>> consumerGroup;
    private final KnownHistoryFiles known;
    private StreamOffsetCheckpoint last;
    private boolean groupCommitFailed;

    /** {@code known} belongs to the engine's state, and gains each history file that a checkpoint adds. */
    public CheckpointCommitter(
            StreamContext context,
            StreamDataFolder folder,
            Consumer<List<PartitionOffset>> consumerGroup,
            KnownHistoryFiles known,
            StreamOffsetCheckpoint last) {
        this.context = context;
        this.folder = folder;
        this.consumerGroup = consumerGroup;
        this.known = known;
        this.last = last;
    }

    /**
     * Gives a new data folder an empty checkpoint and a durable watermark. An engine that may publish before its first
     * commit must call this first, or the next start would take its snapshots for another job's.
     */
    public void initializeFolder(Instant watermark) {
        if (last.sequence() == 0) {
            last = StreamOffsetCheckpoint.first(context.clock().instant()).withStreamedHistory(last.streamedHistory());
            folder.writeCheckpoint(last);
        }
        if (folder.durableWatermark().isEmpty()) {
            folder.advanceWatermark(watermark);
        }
    }

    /** Returns how far the data folder covered the topics at the last commit. */
    public List<PartitionOffset> historyOffsets() {
        return last.offsets();
    }

    /** Returns the history files that the commit has added. */
    public List<HistoryFile> commit(PendingCheckpoint checkpoint, Runnable commitState) {
        StreamMetrics metrics = context.metrics();
        PendingHistoryFiles files = checkpoint.files();
        List<HistoryFile> written = folder.commitFiles(files);
        written.forEach(known::add);

        Instant now = context.clock().instant();
        Instant watermark = checkpoint.watermark();
        boolean publishing = watermark != null;
        last = last.withFilesWritten(written)
                .next(
                        now,
                        publishing,
                        checkpoint.lag(),
                        checkpoint.historyOffsets(),
                        files.lines(),
                        files.rejectedByReason(),
                        metrics.problems(),
                        checkpoint.newestExpiredEvent());
        folder.writeCheckpoint(last);
        metrics.add(Counter.HISTORY_FILES_WRITTEN, written.size());
        metrics.add(Counter.HISTORY_LINES_WRITTEN, files.lines());

        commitState.run();
        if (watermark != null) {
            folder.advanceWatermark(watermark);
        }
        if (!checkpoint.groupOffsets().isEmpty()) {
            commitGroupOffsets(checkpoint.groupOffsets());
        }
        metrics.recordCheckpoint(now);
        return written;
    }

    /** Only monitoring tools read the group's offsets, so a failure is logged once and does not stop the stream. */
    private void commitGroupOffsets(List<PartitionOffset> offsets) {
        try {
            consumerGroup.accept(offsets);
            groupCommitFailed = false;
        } catch (OutageException e) {
            if (!groupCommitFailed) {
                context.progress().warn(e.getMessage() + ". Only lag tools are affected.");
            }
            groupCommitFailed = true;
        }
    }
}
