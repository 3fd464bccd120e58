package dev.openrec.ingest.input;

import dev.openrec.core.message.Message;
import dev.openrec.history.files.TextLine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a file's first lines ahead, so that they can be inspected before they are consumed. */
public final class SampledLines {
    private static final int SAMPLE_LINES = 500;
    private static final int SAMPLE_BYTES = 2 * Message.MAX_BYTES;

    private final InputFile file;
    private final Source source;
    private final List<TextLine> sample = new ArrayList<>();
    private int sampleTaken;

    /** Gives the lines of a text file, or the records of another format as lines of JSON. */
    public interface Source {
        /** Returns null at the end, and on every later call. */
        @Nullable
        TextLine next() throws IOException;
    }

    public SampledLines(InputFile file, Source source) {
        this.file = file;
        this.source = source;
        long bytes = 0;
        for (TextLine line = read(); line != null; line = read()) {
            // Drop leading blank lines: no reader needs them, and they could fill the whole sample.
            if (!sample.isEmpty() || !line.isBlank()) {
                sample.add(line);
                bytes += line.bytes().length + 1;
            }
            if (bytes >= SAMPLE_BYTES || (sample.size() >= SAMPLE_LINES && !line.isBlank())) {
                break;
            }
        }
    }

    public List<TextLine> sample() {
        return Collections.unmodifiableList(sample);
    }

    /** Returns null at the end of the file. */
    public @Nullable TextLine next() {
        return sampleTaken < sample.size() ? sample.get(sampleTaken++) : read();
    }

    private @Nullable TextLine read() {
        try {
            return source.next();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }
}
