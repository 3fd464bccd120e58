package dev.openrec.history.log;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.log.RawHistoryMessageReader.RawMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads history lines as parsed messages. A line that is not a valid message is counted as junk and skipped. */
public final class HistoryMessageCursor implements AutoCloseable {
    private final Iterator<HistoryFileSlice> unopened;
    private final Consumer<RejectionException> onJunk;
    private final InvalidHistoryLineCounts junk = new InvalidHistoryLineCounts();
    private @Nullable RawHistoryMessageReader reader;
    private long lines;

    /** Keeps one slice open at a time. */
    public HistoryMessageCursor(List<HistoryFileSlice> slices) {
        this.unopened = slices.iterator();
        this.onJunk = why -> {};
    }

    public HistoryMessageCursor(RawHistoryMessageReader reader, Consumer<RejectionException> onJunk) {
        this.unopened = Collections.emptyIterator();
        this.onJunk = onJunk;
        this.reader = reader;
    }

    /** Returns null at the end. */
    public @Nullable Message next() {
        for (RawMessage line = nextLine(); line != null; line = nextLine()) {
            Message message = parse(line);
            if (message != null) {
                return message;
            }
        }
        return null;
    }

    /** Reads about {@code maxBytes}, junk included. Returns false if it has reached the end. */
    public boolean readSome(long maxBytes, Consumer<Message> consumer) {
        for (long bytes = 0; bytes < maxBytes; ) {
            RawMessage line = nextLine();
            if (line == null) {
                return false;
            }
            bytes += line.line().length;
            Message message = parse(line);
            if (message != null) {
                consumer.accept(message);
            }
        }
        return true;
    }

    /** Returns the next lines unparsed, for a caller that parses them on several threads and counts the junk itself. */
    public List<RawMessage> nextUnparsed(int maxLines, long maxBytes) {
        List<RawMessage> batch = new ArrayList<>();
        for (long bytes = 0; batch.size() < maxLines && bytes < maxBytes; ) {
            RawMessage line = nextLine();
            if (line == null) {
                break;
            }
            batch.add(line);
            bytes += line.line().length;
        }
        return batch;
    }

    public boolean isFinished() {
        return reader == null && !unopened.hasNext();
    }

    /** Returns how many lines have been read, including junk but not blank lines. */
    public long lines() {
        return lines;
    }

    public InvalidHistoryLineCounts junk() {
        return junk;
    }

    @Override
    public void close() {
        RawHistoryMessageReader open = reader;
        reader = null;
        if (open != null) {
            open.close();
        }
    }

    private @Nullable RawMessage nextLine() {
        while (!isFinished()) {
            if (reader == null) {
                reader = new HistorySliceReader(unopened.next());
            }
            RawMessage line = reader.next();
            if (line != null) {
                lines++;
                return line;
            }
            close();
        }
        return null;
    }

    private @Nullable Message parse(RawMessage line) {
        try {
            return line.parse();
        } catch (RejectionException why) {
            junk.add(why, () -> reader instanceof HistorySliceReader slice ? slice.place() : "line " + lines);
            onJunk.accept(why);
            return null;
        }
    }
}
