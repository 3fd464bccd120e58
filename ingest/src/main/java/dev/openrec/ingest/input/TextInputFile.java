package dev.openrec.ingest.input;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.files.TextLineReader;
import java.io.InputStream;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the lines of a file. The first lines can be inspected through {@link #sample} without consuming them. */
public final class TextInputFile {
    private final InputFile file;
    private final TextLineReader reader;
    private final SampledLines lines;

    TextInputFile(InputFile file) {
        this.file = file;
        this.reader = new TextLineReader(file.content());
        this.lines = new SampledLines(file, reader::next);
    }

    /** Applies {@code read} to a source that must hold one text file, which may be compressed. */
    public static <T> T read(
            String name, InputStream standardInput, String consequence, Function<TextInputFile, T> read) {
        try (InputUnpacker files = new InputUnpacker(InputSource.named(name), standardInput, consequence)) {
            InputFile file = requireNonNull(files.next());
            if (file.format().hasSchema()) {
                throw new OpenrecException(file.errorPrefix() + " is not text.");
            }
            T result = read.apply(file.lines());
            if (files.next() != null) {
                throw new OpenrecException(file.errorPrefix() + " is not the only file in its archive. Unpack it.");
            }
            return result;
        }
    }

    /** Returns the first lines, starting at the first that is not blank. Empty if the whole file is blank. */
    public List<TextLine> sample() {
        return lines.sample();
    }

    /** Returns null at the end of the file. */
    public @Nullable TextLine next() {
        return lines.next();
    }

    public boolean endsWithoutLineBreakAt(TextLine line) {
        return reader.lacksLineBreak(line);
    }

    public PartitionColumns partition() {
        return file.partition();
    }

    /** Returns the start of an error message about this file. */
    public String errorPrefix() {
        return file.errorPrefix();
    }

    @Override
    public String toString() {
        return file.toString();
    }
}
