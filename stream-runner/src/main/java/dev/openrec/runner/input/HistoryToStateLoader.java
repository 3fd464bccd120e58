package dev.openrec.runner.input;

import dev.openrec.core.store.DirtyKey;
import dev.openrec.history.log.HistoryMessageCursor;
import dev.openrec.history.log.RawHistoryMessageReader.RawMessage;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.folder.UnreadHistory.Split;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.WinnerProvenance;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Applies the history that the state lacks, a bounded number of lines at a time. Reading a file twice is harmless. */
public final class HistoryToStateLoader implements AutoCloseable {
    private static final int MAX_LINES_PER_STEP = 2000;
    private static final int MAX_BYTES_PER_STEP = 1 << 20;

    private final StreamContext context;
    private final LightEngineState state;
    private final UnreadHistory unread;
    private @Nullable Split split;
    private @Nullable HistoryMessageCursor cursor;
    /** Lines that have been read, but for which the state had no memory left. */
    private List<RawMessage> unapplied = List.of();

    public HistoryToStateLoader(StreamContext context, LightEngineState state, UnreadHistory unread) {
        this.context = context;
        this.state = state;
        this.unread = unread;
    }

    public void readSome(Consumer<DirtyKey> dirtyKeys) {
        Split current = split != null ? split : unread.next().orElse(null);
        if (current == null) {
            return;
        }
        split = current;
        if (applySomeLines(current, dirtyKeys)) {
            close();
            unread.markRead(current);
        }
    }

    /** Closes the split that is being read. */
    @Override
    public void close() {
        HistoryMessageCursor open = cursor;
        split = null;
        cursor = null;
        unapplied = List.of();
        if (open != null) {
            open.close();
        }
    }

    /** Returns whether the last line of the split has been applied. */
    private boolean applySomeLines(Split current, Consumer<DirtyKey> dirtyKeys) {
        if (cursor == null) {
            cursor = new HistoryMessageCursor(current.opener().open(), junk -> {});
        }
        List<RawMessage> lines =
                unapplied.isEmpty() ? cursor.nextUnparsed(MAX_LINES_PER_STEP, MAX_BYTES_PER_STEP) : unapplied;
        unapplied = ParallelParser.parseAndApply(
                lines,
                state,
                line -> state.prepare(line.parse(), WinnerProvenance.Source.HISTORY),
                (line, prepared) -> state.applyHistoryLine(prepared, dirtyKeys),
                (line, rejection) -> context.countInvalidLine(current.name(), rejection));
        context.metrics().add(Counter.HISTORY_LINES_READ, lines.size() - unapplied.size());
        return cursor.isFinished() && unapplied.isEmpty();
    }
}
