package dev.openrec.ingest.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a tar archive from a stream, which it reads to its end. */
final class TarArchive implements Archive {
    /** Commons Compress holds an entry's long name and extended attributes in memory. */
    private static final int MAX_HEADER_BYTES = 4 << 20;

    private final InputStream in;
    private final TarArchiveInputStream entries;
    private long bytesAllowed;
    private boolean sawEndMarker;

    TarArchive(InputStream in) {
        this.in = in;
        InputStream limited = new ProxyInputStream(in) {
            @Override
            protected void afterRead(int count) throws IOException {
                bytesAllowed -= Math.max(0, count);
                if (bytesAllowed < 0) {
                    throw new IOException("the header of one of its tar entries is over 4 MiB");
                }
            }
        };
        entries = new TarArchiveInputStream(limited, TarConstants.DEFAULT_RCDSIZE, UTF_8.name()) {
            /** Commons Compress would take a missing or truncated header for the end of the archive. */
            @Override
            protected byte @Nullable [] readRecord() throws IOException {
                byte[] record = super.readRecord();
                if (record == null && !sawEndMarker) {
                    throw new EOFException();
                }
                sawEndMarker |= isEOFRecord(record);
                return record;
            }
        };
    }

    @Override
    public @Nullable Member next() throws IOException {
        bytesAllowed = MAX_HEADER_BYTES;
        TarArchiveEntry entry = entries.getNextEntry();
        bytesAllowed = Long.MAX_VALUE;
        if (entry != null) {
            return new Member(entry.getName(), CloseShieldInputStream.wrap(entries));
        }
        for (int padding = in.read(); padding >= 0; padding = in.read()) {
            if (padding != 0) {
                throw new IOException("more data follows the end of its tar archive");
            }
        }
        return null;
    }

    @Override
    public void close() throws IOException {
        entries.close();
    }
}
