package dev.openrec.stores.history;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Lines;
import java.io.EOFException;
import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.jspecify.annotations.Nullable;

/** Reads a slice's lines. Any failure names the file: a rebuild from part of history would be wrong. */
public final class SliceReader implements AutoCloseable {
    private final Slice slice;
    private final boolean compressed;
    private final Lines lines;
    private long lineStart;

    public SliceReader(Slice slice) {
        this.slice = slice;
        try {
            FSDataInputStream in =
                    slice.location().fileSystem().open(slice.location().path());
            CompressionCodec codec = slice.codec();
            compressed = codec != null;
            lines = new Lines(codec != null ? codec.createInputStream(in) : in);
            if (slice.start() > 0) {
                in.seek(slice.start());
                // The slice before reads this line, whole.
                lines.next();
            }
        } catch (IOException e) {
            throw unreadable(slice, e);
        }
    }

    /** The next line that is not blank, or null. */
    public @Nullable Line next() {
        try {
            while (true) {
                lineStart = slice.start() + lines.bytesRead();
                if (!compressed
                        && (lineStart > slice.end() || lineStart >= slice.file().size())) {
                    return null;
                }
                Line line = lines.next();
                if (line == null && !compressed) {
                    throw new EOFException("it is shorter than when it was listed");
                }
                if (line == null || !line.isBlank()) {
                    return line;
                }
            }
        } catch (IOException e) {
            throw unreadable(slice, e);
        }
    }

    /** Where the line just read is. Past a file's first slice only its byte offset is known. */
    public String placeOf(Line line) {
        return slice.file().path() + (slice.start() == 0 ? " line " + line.number() : " byte " + lineStart);
    }

    @Override
    public void close() {
        try {
            lines.close();
        } catch (IOException e) {
            throw unreadable(slice, e);
        }
    }

    private static OpenrecException unreadable(Slice slice, IOException cause) {
        return new OutageException("Cannot read the history file " + slice.location(), cause);
    }
}
