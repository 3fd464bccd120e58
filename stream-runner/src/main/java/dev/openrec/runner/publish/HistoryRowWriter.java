package dev.openrec.runner.publish;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryMessageCursor;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.state.PreviousWinner;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes the HBase rows of a state that was loaded from a seed, which lacks the events' JSON. It reads all of history
 * once more, a few lines at a time, and writes the row of each line that is still its identity's winner. The state
 * records the partition that it has reached, since compaction can replace a partition's files.
 */
public final class HistoryRowWriter implements AutoCloseable {
    private static final int MAX_BYTES_PER_STEP = 512 << 10;

    private final LightEngineState state;
    private final StreamDataFolder folder;
    private final LightBatchingSink sink;
    private final Deque<HistoryFile> files = new ArrayDeque<>();
    private @Nullable HistoryMessageCursor cursor;

    public HistoryRowWriter(
            LightEngineState state, StreamDataFolder folder, List<HistoryFile> history, LightBatchingSink sink) {
        this.state = state;
        this.folder = folder;
        this.sink = sink;
        state.rowBacklog()
                .firstFolder()
                .ifPresent(first -> history.stream()
                        .filter(file -> file.folder().compareTo(first) >= 0)
                        .sorted(Comparator.comparing(HistoryFile::folder))
                        .forEach(files::add));
    }

    public boolean isDone() {
        return files.isEmpty();
    }

    /** Call it only while the engine may flush, and the state has read all of history. */
    public void writeSome() {
        if (files.isEmpty()) {
            return;
        }
        if (cursor == null) {
            cursor = new HistoryMessageCursor(folder.opener(files.element()).open(), junk -> {});
        }
        boolean hasMore = cursor.readSome(
                MAX_BYTES_PER_STEP,
                line -> PreviousWinner.emitRowChanges(
                        state.winnerOf(line.mutation()),
                        line.mutation().version(),
                        HBaseEntityRow.of(line),
                        sink::add));
        sink.flush();
        if (!hasMore) {
            close();
            files.remove();
            if (files.isEmpty()) {
                state.rowBacklog().clear();
            } else {
                state.rowBacklog().startAt(files.element().folder());
            }
        }
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }
}
