package dev.openrec.history.files;

import dev.openrec.core.message.Message;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;
import org.jspecify.annotations.Nullable;

/** Reads lines as Hive and Spark do, ended by LF, CRLF or CR, in bounded memory. A BOM is dropped from the start of any line, since files get joined. */
public final class TextLineReader implements Closeable {
    private static final byte[] BOM = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final LineReader reader;
    private final Text buffer = new Text();
    private long number;
    private long bytesRead;
    private boolean unended;

    public TextLineReader(InputStream in) {
        reader = new LineReader(in);
    }

    /** How many of the first {@code length} bytes are a BOM. */
    public static int bomLength(byte[] bytes, int length) {
        return length >= BOM.length && Arrays.equals(bytes, 0, BOM.length, BOM, 0, BOM.length) ? BOM.length : 0;
    }

    /** Null at the end. */
    public @Nullable TextLine next() throws IOException {
        int consumed = reader.readLine(buffer, BOM.length + Message.MAX_BYTES + 1);
        if (consumed == 0) {
            return null;
        }
        byte[] bytes = buffer.getBytes();
        int start = bomLength(bytes, buffer.getLength());
        bytesRead += consumed;
        unended = consumed == buffer.getLength();
        return new TextLine(
                Arrays.copyOfRange(bytes, start, Math.min(buffer.getLength(), start + Message.MAX_BYTES + 1)),
                ++number);
    }

    /** Whether this line, already read, is the last and has no line break. */
    public boolean lacksLineBreak(TextLine line) {
        return unended && line.number() == number;
    }

    public long linesRead() {
        return number;
    }

    public long bytesRead() {
        return bytesRead;
    }

    @Override
    public void close() throws IOException {
        reader.close();
    }
}
