package dev.openrec.core.btree;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a {@link BTree} whose keys start with one prefix. Its methods take and return keys without that prefix,
 * and return null where there is no such key.
 */
public final class SortedState {
    private static final byte[] EMPTY = {};

    private final BTree tree;
    private final byte[] prefix;

    /** The prefix must not start with the byte 0xFF. */
    public SortedState(BTree tree, byte[] prefix) {
        this.tree = tree;
        this.prefix = prefix;
    }

    public SortedState within(byte[] furtherPrefix) {
        return new SortedState(tree, fullKey(furtherPrefix));
    }

    /** Returns the part with this number, which must be from 0 to 255. */
    public SortedState within(int part) {
        return within(new byte[] {(byte) part});
    }

    public byte @Nullable [] get(byte[] key) {
        return tree.get(fullKey(key));
    }

    public void update(byte[] key, BTree.ValueUpdate update) {
        tree.update(fullKey(key), update);
    }

    /** A null value removes the entry. */
    public void put(byte[] key, byte @Nullable [] value) {
        update(key, current -> value);
    }

    /** Reads an entry that {@link #add} maintains. */
    public long count(byte[] key) {
        return countIn(get(key));
    }

    /** Changes the count under a key, and returns the new count.  */
    public long add(byte[] key, long change) {
        long[] sum = {change};
        update(key, current -> {
            sum[0] += countIn(current);
            return valueOf(sum[0]);
        });
        return sum[0];
    }

    public boolean isEmpty() {
        return firstKey() == null;
    }

    public byte @Nullable [] firstKey() {
        return ceilingKey(EMPTY);
    }

    public byte @Nullable [] lastKey() {
        int length = prefix.length;
        while (prefix[length - 1] == (byte) 0xFF) {
            length--;
        }
        byte[] afterAll = Arrays.copyOf(prefix, length);
        afterAll[length - 1]++;
        return withoutPrefix(tree.lowerKey(afterAll));
    }

    public byte @Nullable [] ceilingKey(byte[] key) {
        return withoutPrefix(tree.ceilingKey(fullKey(key)));
    }

    public byte @Nullable [] higherKey(byte[] key) {
        return ceilingKey(Arrays.copyOf(key, key.length + 1));
    }

    public byte @Nullable [] lowerKey(byte[] key) {
        return withoutPrefix(tree.lowerKey(fullKey(key)));
    }

    private byte[] fullKey(byte[] key) {
        byte[] full = Arrays.copyOf(prefix, prefix.length + key.length);
        System.arraycopy(key, 0, full, prefix.length, key.length);
        return full;
    }

    private byte @Nullable [] withoutPrefix(byte @Nullable [] full) {
        return full != null
                        && full.length >= prefix.length
                        && Arrays.equals(full, 0, prefix.length, prefix, 0, prefix.length)
                ? Arrays.copyOfRange(full, prefix.length, full.length)
                : null;
    }

    /** A count of 0 has no entry. A count of 1, which is the most common, has an empty value. */
    private static byte @Nullable [] valueOf(long count) {
        if (count == 0) {
            return null;
        }
        return count == 1 ? EMPTY : new ByteWriter(10).number(count).toBytes();
    }

    private static long countIn(byte @Nullable [] value) {
        if (value == null) {
            return 0;
        }
        return value.length == 0 ? 1 : new ByteReader(value).number();
    }
}
