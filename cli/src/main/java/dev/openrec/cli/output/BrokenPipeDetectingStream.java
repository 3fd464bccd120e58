package dev.openrec.cli.output;

import java.io.IOException;
import java.io.OutputStream;

/** Standard output, with its reader's leaving told apart from a broken pipe anywhere else, which is a failure. */
public final class BrokenPipeDetectingStream extends OutputStream {
    private final OutputStream out;
    private boolean readerLeft;

    public BrokenPipeDetectingStream(OutputStream out) {
        this.out = out;
    }

    /** Whether a write failed because the reader has had enough, as {@code head} does. */
    public boolean readerLeft() {
        return readerLeft;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            out.write(bytes, offset, length);
        } catch (IOException e) {
            readerLeft = "Broken pipe".equals(e.getMessage());
            throw e;
        }
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }
}
