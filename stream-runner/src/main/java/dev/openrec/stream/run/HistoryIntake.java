package dev.openrec.stream.run;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.archive.Unread;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.state.Parallel;
import dev.openrec.stream.state.StreamState;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes in the history files that the state lacks, a few lines at a time. Reading a file twice is harmless. */
final class HistoryIntake implements AutoCloseable {
    private static final int LINES_AT_ONCE = 2000;
    private static final int BYTES_AT_ONCE = 1 << 20;

    private final Context context;

    private final StreamState state;
    private final Unread unread;
    private Unread.@Nullable Part part;
    private @Nullable MessageReader reader;

    /** Lines that have been read, but for which the state had no room. */
    private final List<MessageReader.Stored> untaken = new ArrayList<>();

    HistoryIntake(Context context, StreamState state, Unread unread) {
        this.context = context;
        this.state = state;
        this.unread = unread;
    }

    /** Does nothing while files are waiting already. */
    void lookForFiles() {
        if (!hasMore()) {
            unread.lookForFiles();
        }
    }

    /** As {@link #lookForFiles}, but it lists only the folders where new files are likely. Returns the files that it finds. */
    List<HistoryFile> lookForRecentFiles() {
        return hasMore() ? List.of() : unread.lookForRecentFiles();
    }

    boolean hasMore() {
        return !unread.isEmpty();
    }

    void readSome(Consumer<Target> marks) {
        Unread.Part reading = part != null ? part : unread.next().orElse(null);
        if (reading == null) {
            return;
        }
        part = reading;
        try {
            if (readToEnd(reading.opener(), reading.name(), marks)) {
                part = null;
                unread.done(reading);
            }
        } catch (OutageException e) {
            unread.failed(reading, e);
            part = null;
            untaken.clear();
            close();
        }
    }

    @Override
    public void close() {
        MessageReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }

    /** Returns whether the end came within this turn's share of lines. */
    private boolean readToEnd(MessageReader.Opener opener, String source, Consumer<Target> marks) {
        if (reader == null && untaken.isEmpty()) {
            reader = opener.open();
        }
        List<MessageReader.Stored> lines = untaken.isEmpty() ? nextLines() : List.copyOf(untaken);
        untaken.clear();
        Parallel.inOrder(
                lines,
                line -> Parsed.of(line, () -> state.prepare(Message.parse(line.line(), line.type()), true)),
                parsed -> {
                    if (untaken.isEmpty() && !state.isOverfull()) {
                        take(parsed, source, marks);
                    } else {
                        untaken.add(parsed.source());
                    }
                });
        return reader == null && untaken.isEmpty();
    }

    private List<MessageReader.Stored> nextLines() {
        List<MessageReader.Stored> lines = new ArrayList<>();
        for (long bytes = 0; reader != null && lines.size() < LINES_AT_ONCE && bytes < BYTES_AT_ONCE; ) {
            MessageReader.Stored stored = reader.next();
            if (stored == null) {
                close();
            } else {
                lines.add(stored);
                bytes += stored.line().length;
            }
        }
        return lines;
    }

    private void take(Parsed<MessageReader.Stored> line, String source, Consumer<Target> marks) {
        context.vitals().add(Vitals.Count.HISTORY_LINES_READ, 1);
        if (line.arrived() != null) {
            state.applyLine(line.arrived(), marks);
        } else {
            context.countJunk(source, requireNonNull(line.why()));
        }
    }
}
