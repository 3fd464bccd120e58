package dev.openrec.runner.input;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.RawMessageReader;
import dev.openrec.runner.state.StreamState;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.ParallelTasks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes in the history files that the state lacks, a few lines at a time. Reading a file twice is harmless. */
public final class HistoryLoader implements AutoCloseable {
    private static final int MAX_LINES_PER_STEP = 2000;
    private static final int MAX_BYTES_PER_STEP = 1 << 20;

    private final StreamContext context;

    private final StreamState state;
    private final UnreadHistory unread;
    private UnreadHistory.@Nullable Split split;
    private @Nullable RawMessageReader reader;

    /** Lines that have been read, but for which the state had no room. */
    private final List<RawMessageReader.RawMessage> unapplied = new ArrayList<>();

    public HistoryLoader(StreamContext context, StreamState state, UnreadHistory unread) {
        this.context = context;
        this.state = state;
        this.unread = unread;
    }

    /** Does nothing while files are waiting already. */
    public void lookForFiles() {
        if (!hasMore()) {
            unread.lookForFiles();
        }
    }

    /** As {@link #lookForFiles}, but it lists only the folders where new files are likely. Returns the files that it finds. */
    public List<HistoryFile> lookForRecentFiles() {
        return hasMore() ? List.of() : unread.lookForRecentFiles();
    }

    public boolean hasMore() {
        return !unread.isEmpty();
    }

    public void readSome(Consumer<DirtyKey> marks) {
        UnreadHistory.Split reading = split != null ? split : unread.next().orElse(null);
        if (reading == null) {
            return;
        }
        split = reading;
        try {
            if (readToEnd(reading.opener(), reading.name(), marks)) {
                split = null;
                unread.markRead(reading);
            }
        } catch (OutageException e) {
            unread.markFailed(reading, e);
            split = null;
            unapplied.clear();
            close();
        }
    }

    @Override
    public void close() {
        RawMessageReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }

    /** Returns whether the end came within this turn's share of lines. */
    private boolean readToEnd(RawMessageReader.Opener opener, String source, Consumer<DirtyKey> marks) {
        if (reader == null && unapplied.isEmpty()) {
            reader = opener.open();
        }
        List<RawMessageReader.RawMessage> lines = unapplied.isEmpty() ? nextLines() : List.copyOf(unapplied);
        unapplied.clear();
        ParallelTasks.forEachInOrder(
                lines,
                line -> ParsedInput.of(line, () -> state.prepare(Message.parse(line.line(), line.type()), true)),
                parsed -> {
                    if (unapplied.isEmpty() && !state.isOverfull()) {
                        apply(parsed, source, marks);
                    } else {
                        unapplied.add(parsed.source());
                    }
                });
        return reader == null && unapplied.isEmpty();
    }

    private List<RawMessageReader.RawMessage> nextLines() {
        List<RawMessageReader.RawMessage> lines = new ArrayList<>();
        for (long bytes = 0; reader != null && lines.size() < MAX_LINES_PER_STEP && bytes < MAX_BYTES_PER_STEP; ) {
            RawMessageReader.RawMessage stored = reader.next();
            if (stored == null) {
                close();
            } else {
                lines.add(stored);
                bytes += stored.line().length;
            }
        }
        return lines;
    }

    private void apply(ParsedInput<RawMessageReader.RawMessage> line, String source, Consumer<DirtyKey> marks) {
        context.metrics().add(StreamMetrics.Counter.HISTORY_LINES_READ, 1);
        if (line.prepared() != null) {
            state.applyHistoryLine(line.prepared(), marks);
        } else {
            context.countInvalidLine(source, requireNonNull(line.rejection()));
        }
    }
}
