package dev.openrec.history.sorted;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.FileLocation;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * A run of entries that is compressed and checksummed as one unit. Its stored form is the CRC-32C of all that follows,
 * the uncompressed length, and the entries compressed with LZ4.
 */
public final class EntryBlock {
    private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();
    private static final int HEADER_BYTES = 2 * Integer.BYTES;

    private final byte[] entries;

    /** For each entry, where its key starts and where it ends. The value's length follows the key. */
    private int[] keyBounds = new int[128];

    private int size;

    private EntryBlock(byte[] entries) {
        this.entries = entries;
        for (ByteReader in = new ByteReader(entries); in.hasMore(); in.skipSized()) {
            if (2 * size == keyBounds.length) {
                keyBounds = Arrays.copyOf(keyBounds, 4 * size);
            }
            keyBounds[2 * size] = in.skipSized();
            keyBounds[2 * size++ + 1] = in.position();
        }
    }

    public static void append(ByteWriter block, byte[] key, byte @Nullable [] value) {
        block.sized(key).sized(value);
    }

    /** Returns the stored form of the entries that {@link #append} has added to {@code block}. */
    public static byte[] encode(ByteWriter block) {
        byte[] compressed = LZ4.fastCompressor().compress(block.toBytes());
        ByteBuffer stored = ByteBuffer.allocate(HEADER_BYTES + compressed.length);
        stored.putInt(0).putInt(block.size()).put(compressed);
        return stored.putInt(0, checksum(stored.array(), 0, stored.capacity())).array();
    }

    /** Verifies and decompresses the block that lies in a range of {@code stored}, which was read from {@code file}. */
    public static EntryBlock decode(byte[] stored, int from, int length, FileLocation file) {
        ByteBuffer header = ByteBuffer.wrap(stored, from, length);
        if (length < HEADER_BYTES || header.getInt() != checksum(stored, from, length)) {
            throw DamagedFileException.ofChecksum(file);
        }
        byte[] entries = new byte[header.getInt()];
        LZ4.safeDecompressor().decompress(stored, from + HEADER_BYTES, length - HEADER_BYTES, entries, 0);
        return new EntryBlock(entries);
    }

    public int size() {
        return size;
    }

    public SortedEntry entry(int index) {
        return new SortedEntry(
                Arrays.copyOfRange(entries, keyBounds[2 * index], keyBounds[2 * index + 1]), value(index));
    }

    byte @Nullable [] value(int index) {
        return new ByteReader(entries, keyBounds[2 * index + 1]).sized();
    }

    /** Returns the index of the first entry whose key is not below this one. The entries must be sorted. */
    int ceiling(byte[] key) {
        int low = 0;
        for (int high = size; low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(middle, key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    int compare(int index, byte[] key) {
        return Arrays.compareUnsigned(entries, keyBounds[2 * index], keyBounds[2 * index + 1], key, 0, key.length);
    }

    private static int checksum(byte[] stored, int from, int length) {
        CRC32C checksum = new CRC32C();
        checksum.update(stored, from + Integer.BYTES, length - Integer.BYTES);
        return (int) checksum.getValue();
    }
}
