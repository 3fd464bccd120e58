package dev.openrec.history.sorted;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.FileChecksums;
import dev.openrec.history.files.FileLocation;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes one {@link SortedFile}. The file is created with its first entry. */
public final class SortedFileWriter implements Closeable {
    private static final int BLOCK_BYTES = 8 << 10;
    private static final int BUFFER_BYTES = 64 << 10;

    private final FileLocation root;
    private final String path;
    private final CRC32C checksum = new CRC32C();
    private final ByteWriter block = new ByteWriter(2 * BLOCK_BYTES);
    private final ByteWriter index = new ByteWriter();
    private final BlockBloomFilter filter = new BlockBloomFilter();
    private byte[] lastKey = {};
    private long bytes;
    private @Nullable OutputStream out;

    public SortedFileWriter(SortedFileFolder folder, String namePrefix) {
        this.root = folder.root();
        this.path = folder.newPath(namePrefix);
    }

    /** Writes sorted entries to a new file. Returns empty if there are none. */
    public static Optional<SortedFile> write(Iterator<SortedEntry> entries, SortedFileFolder folder, String namePrefix)
            throws IOException {
        try (SortedFileWriter writer = new SortedFileWriter(folder, namePrefix)) {
            while (entries.hasNext()) {
                writer.append(entries.next());
            }
            return writer.finish();
        }
    }

    /** The entry's key must not be below the previous one. */
    public void append(SortedEntry entry) throws IOException {
        if (Arrays.compareUnsigned(entry.key(), lastKey) < 0) {
            throw new IllegalArgumentException("The keys of " + path + " are not in order");
        }
        lastKey = entry.key();
        EntryBlock.append(block, lastKey, entry.value());
        filter.add(lastKey);
        if (block.size() >= BLOCK_BYTES) {
            finishBlock();
        }
    }

    /** Closes the file and verifies it by reading it back. Returns empty if no entry was appended. */
    public Optional<SortedFile> finish() throws IOException {
        if (block.size() > 0) {
            finishBlock();
        }
        if (out == null) {
            return Optional.empty();
        }
        long indexPosition = bytes;
        writeBytes(EntryBlock.encode(index));
        writeBytes(new ByteWriter().fixed(indexPosition).toBytes());
        close();
        FileLocation file = root.resolve(path);
        if (FileChecksums.crc32c(file, bytes) != checksum.getValue()) {
            throw new OpenrecException(file + " does not read back as it was written. Check the disk.");
        }
        return Optional.of(new SortedFile(path, bytes, checksum.getValue()));
    }

    @Override
    public void close() throws IOException {
        OutputStream open = out;
        out = null;
        if (open != null) {
            open.close();
        }
    }

    private void finishBlock() throws IOException {
        byte[] stored = EntryBlock.encode(block);
        EntryBlock.append(
                index,
                lastKey,
                new ByteWriter()
                        .number(bytes)
                        .number(stored.length)
                        .sized(filter.finish())
                        .toBytes());
        writeBytes(stored);
        block.clear();
    }

    private void writeBytes(byte[] stored) throws IOException {
        if (out == null) {
            out = new BufferedOutputStream(root.resolve(path).create(), BUFFER_BYTES);
        }
        out.write(stored);
        checksum.update(stored);
        bytes += stored.length;
    }
}
