package dev.openrec.history.sorted;

import dev.openrec.history.files.FileLocation;
import java.io.IOException;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.FSDataInputStream;

/** Reads byte ranges of a file that openrec wrote. Every failure is reported as a {@link DamagedFileException}. */
public final class PositionalFileReader implements AutoCloseable {
    private final FileLocation file;
    private final FSDataInputStream in;

    public PositionalFileReader(FileLocation file) {
        this.file = file;
        try {
            in = file.fileSystem().open(file.path());
        } catch (IOException e) {
            throw new DamagedFileException(file, e);
        }
    }

    public FileLocation file() {
        return file;
    }

    public byte[] read(long position, int length) {
        byte[] bytes = new byte[length];
        try {
            in.readFully(position, bytes);
        } catch (IOException e) {
            throw new DamagedFileException(file, e);
        }
        return bytes;
    }

    public EntryBlock readBlock(long position, int length) {
        return EntryBlock.decode(read(position, length), 0, length, file);
    }

    @Override
    public void close() {
        IOUtils.closeQuietly(in);
    }
}
