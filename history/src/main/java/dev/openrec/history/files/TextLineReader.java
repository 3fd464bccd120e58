package dev.openrec.history.files;

import dev.openrec.core.message.Message;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.util.LineReader;
import org.jspecify.annotations.Nullable;

/**
 * Reads lines in bounded memory. As in Hive and Spark, a line ends with LF, CRLF or CR. A byte order mark (BOM) is
 * dropped from the start of every line, because concatenated files have one in the middle.
 */
public final class TextLineReader implements Closeable {
    public static final int BOM_BYTES = 3;

    private static final byte[] BOM = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final LineReader reader;
    private final Text buffer = new Text();
    private long number;
    private long bytesRead;
    private boolean lastLineUnterminated;

    public TextLineReader(InputStream in) {
        reader = new LineReader(in);
    }

    /** Returns the length of the BOM that the bytes start with, or 0 if there is none. */
    public static int bomLength(byte[] bytes, int length) {
        return length >= BOM.length && Arrays.equals(bytes, 0, BOM.length, BOM, 0, BOM.length) ? BOM.length : 0;
    }

    /** Returns null at the end of the input. */
    public @Nullable TextLine next() throws IOException {
        int consumed = reader.readLine(buffer, BOM.length + Message.MAX_BYTES + 1);
        if (consumed == 0) {
            return null;
        }
        byte[] bytes = buffer.getBytes();
        int start = bomLength(bytes, buffer.getLength());
        bytesRead += consumed;
        lastLineUnterminated = consumed == buffer.getLength();
        return new TextLine(
                Arrays.copyOfRange(bytes, start, Math.min(buffer.getLength(), start + Message.MAX_BYTES + 1)),
                ++number);
    }

    /** Whether a line that was already read is the last of the input and has no line break. */
    public boolean lacksLineBreak(TextLine line) {
        return lastLineUnterminated && line.number() == number;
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
