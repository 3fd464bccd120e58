package dev.openrec.core.btree;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sorted entries of one page of a {@link BTree}. They stay serialized, so loading and storing a page only copies
 * bytes. An entry is the lengths of its key and its value, in two bytes each, followed by the key and the value.
 */
final class BTreePage {
    private static final int LENGTHS_BYTES = 4;
    private static final int MAX_LENGTH = 0xFFFF;
    private static final int SPARE_BYTES = 128;

    final boolean isLeaf;
    boolean isChanged;

    /** The child page of each entry, or null if it is not loaded. A leaf has no elements here. */
    final List<@Nullable BTreePage> children;

    private byte[] entries;

    /** The offset of each entry, followed by the offset of the end. */
    private int[] offsets = new int[64];

    private int count;

    BTreePage(boolean isLeaf, byte[] source, int from, int to) {
        this.isLeaf = isLeaf;
        entries = new byte[to - from + SPARE_BYTES];
        System.arraycopy(source, from, entries, 0, to - from);
        for (int offset = 0; offset < to - from; ) {
            offset += LENGTHS_BYTES + lengthAt(offset) + lengthAt(offset + 2);
            reserveOffset();
            offsets[++count] = offset;
        }
        children = isLeaf ? List.of() : new ArrayList<>(Collections.nCopies(count, null));
    }

    static BTreePage empty(boolean isLeaf) {
        return new BTreePage(isLeaf, new byte[0], 0, 0);
    }

    /** Reads a page that ends the array. */
    static BTreePage read(byte[] bytes, int from) {
        return new BTreePage(bytes[from] != 0, bytes, from + 1, bytes.length);
    }

    ByteWriter write(ByteWriter out) {
        return out.flag(isLeaf).raw(entries, 0, bytes());
    }

    int count() {
        return count;
    }

    int bytes() {
        return offsets[count];
    }

    /** Returns what {@link Arrays#binarySearch(int[], int)} would. */
    int search(byte[] key) {
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = Arrays.compareUnsigned(
                    entries, offsets[middle] + LENGTHS_BYTES, valueOffset(middle), key, 0, key.length);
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
        return Arrays.copyOfRange(entries, offsets[index] + LENGTHS_BYTES, valueOffset(index));
    }

    byte[] valueAt(int index) {
        return Arrays.copyOfRange(entries, valueOffset(index), offsets[index + 1]);
    }

    /** Returns the number of a child page, which is the value of an entry in a page that is not a leaf. */
    long childAt(int index) {
        return new ByteReader(entries, valueOffset(index)).number();
    }

    void insert(int index, byte[] key, byte[] value) {
        reserveOffset();
        System.arraycopy(offsets, index, offsets, index + 1, ++count - index);
        replace(index, key, value);
    }

    void replace(int index, byte[] key, byte[] value) {
        if (key.length > MAX_LENGTH || value.length > MAX_LENGTH) {
            throw new IllegalArgumentException("A key or value of a page may have at most " + MAX_LENGTH + " bytes");
        }
        int length = LENGTHS_BYTES + key.length + value.length;
        resize(index, length);
        ByteBuffer.wrap(entries, offsets[index], length)
                .putChar((char) key.length)
                .putChar((char) value.length)
                .put(key)
                .put(value);
    }

    void remove(int index) {
        resize(index, 0);
        System.arraycopy(offsets, index + 1, offsets, index, count-- - index);
    }

    /** Moves the later half of the entries to a new page. */
    BTreePage split() {
        BTreePage upper = new BTreePage(isLeaf, entries, offsets[count / 2], bytes());
        if (!isLeaf) {
            List<@Nullable BTreePage> moved = children.subList(count / 2, count);
            Collections.copy(upper.children, moved);
            moved.clear();
        }
        count /= 2;
        isChanged = true;
        return upper;
    }

    private void resize(int index, int length) {
        isChanged = true;
        int end = offsets[index + 1];
        int growth = offsets[index] + length - end;
        if (growth == 0) {
            return;
        }
        if (bytes() + growth > entries.length) {
            entries = Arrays.copyOf(entries, (bytes() + growth) * 3 / 2);
        }
        System.arraycopy(entries, end, entries, end + growth, bytes() - end);
        for (int later = index + 1; later <= count; later++) {
            offsets[later] += growth;
        }
    }

    private void reserveOffset() {
        if (count + 2 > offsets.length) {
            offsets = Arrays.copyOf(offsets, 4 * offsets.length);
        }
    }

    private int valueOffset(int index) {
        return offsets[index] + LENGTHS_BYTES + lengthAt(offsets[index]);
    }

    private int lengthAt(int offset) {
        return Byte.toUnsignedInt(entries[offset]) << Byte.SIZE | Byte.toUnsignedInt(entries[offset + 1]);
    }
}
