package dev.openrec.stores.generation;

import dev.openrec.stores.files.Location;
import java.io.IOException;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Checksum;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/** A file for Parquet to write, which knows the CRC-32C of what it was given. */
final class ChecksummedFile implements OutputFile {
    private final Location location;
    private final Checksum checksum = new CRC32C();

    ChecksummedFile(Location location) {
        this.location = location;
    }

    long checksum() {
        return checksum.getValue();
    }

    @Override
    public PositionOutputStream create(long blockSizeHint) throws IOException {
        FSDataOutputStream file = location.create();
        return new DelegatingPositionOutputStream(new CheckedOutputStream(file, checksum)) {
            @Override
            public long getPos() {
                return file.getPos();
            }
        };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSizeHint) throws IOException {
        return create(blockSizeHint);
    }

    @Override
    public boolean supportsBlockSize() {
        return false;
    }

    @Override
    public long defaultBlockSize() {
        return 0;
    }
}
