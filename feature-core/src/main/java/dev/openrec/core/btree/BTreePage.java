package dev.openrec.core.btree;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sorted entries of one page of a {@link BTree}. A stored page is searched in place, and is copied only at its first
 * change. It consists of a header, the prefix that all of its keys share, a table of offsets, and then the rest of each key
 * followed by its value.
 */
final class BTreePage {
    /** Inserting a key that lacks the prefix moves the prefix back into every entry. This limit bounds that growth. */
    private static final int MAX_PREFIX_BYTES = 32;

    private static final int SPARE_BYTES = 128;
    private static final int SPARE_OFFSETS = 16;

    final boolean isLeaf;
    boolean isChanged;
    private byte[] prefix;
    private int count;
    private byte[] bytes;

    /**
     * Entry {@code i} has its key at offset {@code 2 * i} and its value at offset {@code 2 * i + 1}. One more offset marks
     * the end. This is null while {@link #bytes} is still the stored array.
     */
    private int @Nullable [] offsets;

    /** The position of the table of offsets in the stored array. */
    private int tableStart;

    /** The number of bytes of each offset in that table. */
    private int offsetWidth;

    /** The position that the table's offsets count from. */
    private int entriesStart;

    private BTreePage(boolean isLeaf, byte[] prefix, int count, byte[] bytes) {
        this.isLeaf = isLeaf;
        this.prefix = prefix;
        this.count = count;
        this.bytes = bytes;
    }

    static BTreePage empty(boolean isLeaf) {
        BTreePage page = new BTreePage(isLeaf, new byte[0], 0, new byte[SPARE_BYTES]);
        page.offsets = new int[SPARE_OFFSETS];
        return page;
    }

    /** The page keeps the array, and never changes it. */
    static BTreePage read(byte[] stored, int from) {
        ByteReader in = new ByteReader(stored, from);
        BTreePage page = new BTreePage(in.flag(), requireNonNull(in.sized()), (int) in.number(), stored);
        page.offsetWidth = in.tag();
        page.tableStart = in.position();
        page.entriesStart = page.tableStart + page.offsetWidth * (2 * page.count + 1);
        return page;
    }

    /** Returns the stored form, after the bytes that {@code header} already has. */
    byte[] write(ByteWriter header) {
        int[] starts = changeableOffsets();
        int end = starts[2 * count];
        int width = end <= Character.MAX_VALUE ? Character.BYTES : Integer.BYTES;
        header.flag(isLeaf).sized(prefix).number(count).tag(width);
        ByteBuffer stored = ByteBuffer.allocate(header.size() + width * (2 * count + 1) + end)
                .put(header.toBytes());
        for (int index = 0; index <= 2 * count; index++) {
            if (width == Character.BYTES) {
                stored.putChar((char) starts[index]);
            } else {
                stored.putInt(starts[index]);
            }
        }
        return stored.put(bytes, 0, end).array();
    }

    int count() {
        return count;
    }

    /** Returns roughly the size of the stored form. */
    int size() {
        return offset(2 * count) - offset(0) + 2 * count * Character.BYTES;
    }

    /** Returns what {@link Arrays#binarySearch(int[], int)} would. */
    int search(byte[] key) {
        int prefixOrder = Arrays.compareUnsigned(prefix, 0, prefix.length, key, 0, Math.min(key.length, prefix.length));
        if (prefixOrder != 0) {
            return prefixOrder > 0 ? -1 : -count - 1;
        }
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compareUnsigned(
                    bytes, offset(2 * middle), offset(2 * middle + 1), key, prefix.length, key.length);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    byte[] keyAt(int index) {
        int start = offset(2 * index);
        int length = offset(2 * index + 1) - start;
        byte[] key = Arrays.copyOf(prefix, prefix.length + length);
        System.arraycopy(bytes, start, key, prefix.length, length);
        return key;
    }

    byte[] valueAt(int index) {
        return Arrays.copyOfRange(bytes, offset(2 * index + 1), offset(2 * index + 2));
    }

    /** Returns the number of a child page, which is the value of an entry in a page that is not a leaf. */
    long childAt(int index) {
        return new ByteReader(bytes, offset(2 * index + 1)).number();
    }

    void insert(int index, byte[] key, byte[] value) {
        int shared = sharedLength(prefix, key);
        if (shared < prefix.length) {
            takeEntriesOf(copyOf(0, count, Arrays.copyOf(prefix, shared)));
        }
        int[] starts = changeableOffsets();
        if (2 * count + 3 > starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
            offsets = starts;
        }
        System.arraycopy(starts, 2 * index, starts, 2 * index + 2, 2 * (count - index) + 1);
        count++;
        starts[2 * index + 1] = starts[2 * index];
        int keyLength = key.length - prefix.length;
        resize(2 * index + 1, keyLength + value.length);
        starts[2 * index + 1] += keyLength;
        System.arraycopy(key, prefix.length, bytes, starts[2 * index], keyLength);
        System.arraycopy(value, 0, bytes, starts[2 * index + 1], value.length);
    }

    void replaceValue(int index, byte[] value) {
        resize(2 * index + 1, value.length);
        System.arraycopy(value, 0, bytes, offset(2 * index + 1), value.length);
    }

    void remove(int index) {
        int[] starts = changeableOffsets();
        starts[2 * index + 1] = starts[2 * index];
        resize(2 * index + 1, 0);
        count--;
        System.arraycopy(starts, 2 * index + 2, starts, 2 * index, 2 * (count - index) + 1);
    }

    /** Moves the later half of the entries to a new page. */
    BTreePage split() {
        BTreePage upper = copyWithLongestPrefix(count / 2, count);
        takeEntriesOf(copyWithLongestPrefix(0, count / 2));
        return upper;
    }

    private BTreePage copyWithLongestPrefix(int from, int to) {
        byte[] first = keyAt(from);
        return copyOf(from, to, Arrays.copyOf(first, Math.min(MAX_PREFIX_BYTES, sharedLength(first, keyAt(to - 1)))));
    }

    private BTreePage copyOf(int from, int to, byte[] newPrefix) {
        BTreePage copy = empty(isLeaf);
        copy.prefix = newPrefix;
        for (int index = from; index < to; index++) {
            copy.insert(index - from, keyAt(index), valueAt(index));
        }
        return copy;
    }

    private void takeEntriesOf(BTreePage other) {
        prefix = other.prefix;
        count = other.count;
        bytes = other.bytes;
        offsets = other.offsets;
        isChanged = true;
    }

    /** Gives a new length to the key or value that starts at the offset with this index. */
    private void resize(int part, int length) {
        int[] starts = changeableOffsets();
        isChanged = true;
        int partEnd = starts[part + 1];
        int growth = starts[part] + length - partEnd;
        if (growth == 0) {
            return;
        }
        int end = starts[2 * count];
        if (end + growth > bytes.length) {
            bytes = Arrays.copyOf(bytes, (end + growth) * 3 / 2);
        }
        System.arraycopy(bytes, partEnd, bytes, partEnd + growth, end - partEnd);
        for (int later = part + 1; later <= 2 * count; later++) {
            starts[later] += growth;
        }
    }

    private int[] changeableOffsets() {
        if (offsets == null) {
            int[] starts = new int[2 * count + SPARE_OFFSETS];
            for (int index = 0; index <= 2 * count; index++) {
                starts[index] = storedOffset(index);
            }
            bytes = Arrays.copyOfRange(bytes, entriesStart, bytes.length + SPARE_BYTES);
            offsets = starts;
        }
        return offsets;
    }

    private int offset(int index) {
        return offsets != null ? offsets[index] : entriesStart + storedOffset(index);
    }

    private int storedOffset(int index) {
        int position = tableStart + index * offsetWidth;
        return offsetWidth == Character.BYTES
                ? charAt(position)
                : charAt(position) << Character.SIZE | charAt(position + 2);
    }

    private int charAt(int position) {
        return Byte.toUnsignedInt(bytes[position]) << Byte.SIZE | Byte.toUnsignedInt(bytes[position + 1]);
    }

    private static int sharedLength(byte[] first, byte[] second) {
        int mismatch = Arrays.mismatch(first, second);
        return mismatch < 0 ? first.length : mismatch;
    }
}
