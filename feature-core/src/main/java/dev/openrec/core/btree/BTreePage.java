package dev.openrec.core.btree;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The sorted entries of one page of a {@link BTree}. A stored page is searched in place, and is copied only at its first
 * change. It consists of a header, the prefix that all of its keys share, a table of offsets, and then the entries. An entry
 * is the part of its key after the prefix, with that part's length in front, followed by its value.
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

    /** The start of each entry, and then the end of the last. This is null while {@link #bytes} is still the stored array. */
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
        page.entriesStart = page.tableStart + page.offsetWidth * (page.count + 1);
        return page;
    }

    /** Returns the stored form, after the bytes that {@code header} already has. */
    byte[] write(ByteWriter header) {
        int[] starts = changeableOffsets();
        int end = starts[count];
        int width = end <= Character.MAX_VALUE ? Character.BYTES : Integer.BYTES;
        header.flag(isLeaf).sized(prefix).number(count).tag(width);
        ByteBuffer stored =
                ByteBuffer.allocate(header.size() + width * (count + 1) + end).put(header.toBytes());
        for (int index = 0; index <= count; index++) {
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
        return offset(count) - offset(0) + count * Character.BYTES;
    }

    /** Returns what {@link Arrays#binarySearch(int[], int)} would. */
    int search(byte[] key) {
        int prefixOrder = compare(prefix, 0, prefix.length, key, 0, Math.min(key.length, prefix.length));
        if (prefixOrder != 0) {
            return prefixOrder > 0 ? -1 : -count - 1;
        }
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            ByteReader entry = new ByteReader(bytes, offset(middle));
            int order = compare(bytes, entry.skipSized(), entry.position(), key, prefix.length, key.length);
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
        ByteReader entry = new ByteReader(bytes, offset(index));
        int start = entry.skipSized();
        int length = entry.position() - start;
        byte[] key = Arrays.copyOf(prefix, prefix.length + length);
        System.arraycopy(bytes, start, key, prefix.length, length);
        return key;
    }

    byte[] valueAt(int index) {
        return Arrays.copyOfRange(bytes, valueStart(index), offset(index + 1));
    }

    /** Returns the number of a child page, which is the value of an entry in a page that is not a leaf. */
    long childAt(int index) {
        return new ByteReader(bytes, valueStart(index)).number();
    }

    void insert(int index, byte[] key, byte[] value) {
        int shared = sharedLength(prefix, key);
        if (shared < prefix.length) {
            takeEntriesOf(copyOf(0, count, Arrays.copyOf(prefix, shared)));
        }
        int[] starts = changeableOffsets();
        if (count + 2 > starts.length) {
            starts = Arrays.copyOf(starts, 2 * starts.length);
            offsets = starts;
        }
        System.arraycopy(starts, index, starts, index + 1, count - index + 1);
        count++;
        byte[] entry = new ByteWriter()
                .number(key.length - prefix.length)
                .raw(key, prefix.length, key.length)
                .raw(value)
                .toBytes();
        replaceEnd(index, starts[index], entry);
    }

    void replaceValue(int index, byte[] value) {
        // The first change moves the entries, so it must come before the value's position is read.
        changeableOffsets();
        replaceEnd(index, valueStart(index), value);
    }

    void remove(int index) {
        int[] starts = changeableOffsets();
        replaceEnd(index, starts[index], new byte[0]);
        count--;
        System.arraycopy(starts, index + 1, starts, index, count - index + 1);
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

    /** Replaces the bytes from this position to the end of the entry. */
    private void replaceEnd(int index, int position, byte[] replacement) {
        int[] starts = changeableOffsets();
        isChanged = true;
        int entryEnd = starts[index + 1];
        int growth = position + replacement.length - entryEnd;
        if (growth != 0) {
            int end = starts[count];
            if (end + growth > bytes.length) {
                bytes = Arrays.copyOf(bytes, (end + growth) * 3 / 2);
            }
            System.arraycopy(bytes, entryEnd, bytes, entryEnd + growth, end - entryEnd);
            for (int later = index + 1; later <= count; later++) {
                starts[later] += growth;
            }
        }
        System.arraycopy(replacement, 0, bytes, position, replacement.length);
    }

    private int valueStart(int index) {
        ByteReader entry = new ByteReader(bytes, offset(index));
        entry.skipSized();
        return entry.position();
    }

    private int[] changeableOffsets() {
        if (offsets == null) {
            int[] starts = new int[count + SPARE_OFFSETS];
            for (int index = 0; index <= count; index++) {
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

    /** Gives the order that {@link Arrays#compareUnsigned} gives, and is faster for keys that differ within a few bytes. */
    private static int compare(byte[] left, int leftFrom, int leftTo, byte[] right, int rightFrom, int rightTo) {
        int length = Math.min(leftTo - leftFrom, rightTo - rightFrom);
        for (int i = 0; i < length; i++) {
            if (left[leftFrom + i] != right[rightFrom + i]) {
                return Byte.compareUnsigned(left[leftFrom + i], right[rightFrom + i]);
            }
        }
        return Integer.compare(leftTo - leftFrom, rightTo - rightFrom);
    }

    private static int sharedLength(byte[] first, byte[] second) {
        int mismatch = Arrays.mismatch(first, second);
        return mismatch < 0 ? first.length : mismatch;
    }
}
