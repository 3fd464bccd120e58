package dev.openrec.datasets.training;

import dev.openrec.core.OpenrecException;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.InputFormat;
import dev.openrec.ingest.input.InputSource;
import dev.openrec.ingest.input.InputUnpacker;
import java.io.InputStream;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Goes through the files of the labels, which may be in a folder or an archive. Empty files are skipped. */
final class LabelFiles implements AutoCloseable {
    private final Iterator<InputSource> sources;
    private final InputStream standardInput;
    private final InputFile first;
    private @Nullable InputUnpacker unpacker;

    LabelFiles(String name, InputStream standardInput) {
        this.sources =
                InputSource.allOf(List.of(name), LabelReader.NOTHING_WRITTEN).iterator();
        this.standardInput = standardInput;
        try {
            InputFile file = nextOfAnyFormat();
            if (file == null) {
                throw new OpenrecException(LabelReader.NOTHING_WRITTEN + ": " + InputSource.named(name) + " is empty.");
            }
            first = file;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    InputFile first() {
        return first;
    }

    /** Closes the previous file and returns the next one, or null after the last. */
    @Nullable
    InputFile next() {
        InputFile file = nextOfAnyFormat();
        if (file != null && file.format() != first.format() && !(isReadAsRecords(file) && isReadAsRecords(first))) {
            throw new OpenrecException(file.errorPrefix() + " has another format than " + first + ".");
        }
        return file;
    }

    OpenrecException otherColumnsIn(InputFile file) {
        return new OpenrecException(file.errorPrefix() + " has other columns or types than " + first + ".");
    }

    @Override
    public void close() {
        if (unpacker != null) {
            unpacker.close();
            unpacker = null;
        }
    }

    private static boolean isReadAsRecords(InputFile file) {
        return file.format() != InputFormat.DELIMITED && file.format() != InputFormat.PARQUET;
    }

    private @Nullable InputFile nextOfAnyFormat() {
        while (unpacker != null || sources.hasNext()) {
            if (unpacker == null) {
                unpacker = new InputUnpacker(sources.next(), standardInput, LabelReader.NOTHING_WRITTEN);
            }
            InputFile file = unpacker.next();
            if (file == null) {
                close();
            } else if (file.format() != InputFormat.EMPTY) {
                return file;
            }
        }
        return null;
    }
}
