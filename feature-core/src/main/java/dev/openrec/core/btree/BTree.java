package dev.openrec.core.btree;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A B+ tree from bytes to bytes, ordered by unsigned comparison. It gives operators a sorted map on stores that can only
 * look keys up, such as Flink's map state. A small tree is one page, and an empty tree has none.
 *
 * <p>Pages are loaded when they are needed, and changes stay in memory until {@link #save}. A caller may therefore change
 * a tree on a read-only store, and then drop the tree. A page is deleted when it is empty; pages are never merged.
 */
public final class BTree {
    public static final long ROOT_PAGE = 0;

    /** A change rewrites a leaf, so leaves are small. The other pages seldom change, and large ones keep the tree shallow. */
    private static final int MAX_LEAF_BYTES = 1024;

    private static final int MAX_BRANCH_BYTES = 4096;

    /** A tree's only page may be larger, so that most entities need no second read. */
    private static final int MAX_ONLY_PAGE_BYTES = 4096;

    /** A page with fewer entries is not split, so that even a tree of long keys stays shallow. */
    private static final int MIN_ENTRIES_TO_SPLIT = 8;

    private final PageStore store;

    private final List<Long> deleted = new ArrayList<>();

    /** The pages in memory, except the root, by number. */
    private final Map<Long, BTreePage> loaded = new HashMap<>();

    /** In a page that is not a leaf, each key is a lower bound of its child's keys. The first key is ignored. */
    private BTreePage root;

    private long lastPageNumber;

    public BTree(PageStore store) {
        this.store = store;
        byte[] stored = store.read(ROOT_PAGE);
        if (stored == null) {
            root = BTreePage.empty(/* isLeaf= */ true);
        } else {
            ByteReader in = new ByteReader(stored);
            lastPageNumber = in.number();
            root = BTreePage.read(stored, in.position());
        }
    }

    public byte @Nullable [] get(byte[] key) {
        BTreePage page = root;
        while (!page.isLeaf) {
            page = childOf(page, childIndexFor(key, page));
        }
        int index = page.search(key);
        return index < 0 ? null : page.valueAt(index);
    }

    /** Computes an entry's new value from its current one. Null stands for no entry. */
    public interface ValueUpdate {
        byte @Nullable [] apply(byte @Nullable [] current);
    }

    /** The update must not use the tree. */
    public void update(byte[] key, ValueUpdate update) {
        update(root, key, update);
        if (isOverfull(root) && (!root.isLeaf || root.size() > MAX_ONLY_PAGE_BYTES)) {
            BTreePage only = root;
            root = BTreePage.empty(/* isLeaf= */ false);
            addChild(root, 0, new byte[0], only);
            splitChild(root, 0);
        }
        while (!root.isLeaf && root.count() == 1) {
            BTreePage only = childOf(root, 0);
            delete(root.childAt(0));
            root = only;
            root.isChanged = true;
        }
    }

    /** Returns the least key that is not less than this one, or null if there is none. */
    public byte @Nullable [] ceilingKey(byte[] key) {
        return ceilingKey(root, key);
    }

    /** Returns the greatest key that is less than this one, or null if there is none. */
    public byte @Nullable [] lowerKey(byte[] key) {
        return lowerKey(root, key);
    }

    /** Writes the changed pages, and releases the memory of all pages except the root. */
    public void save() {
        deleted.forEach(number -> store.write(number, null));
        deleted.clear();
        loaded.forEach((number, page) -> {
            if (page.isChanged) {
                store.write(number, page.write(new ByteWriter()));
            }
        });
        loaded.clear();

        if (root.isChanged) {
            store.write(ROOT_PAGE, root.count() == 0 ? null : root.write(new ByteWriter().number(lastPageNumber)));
            root.isChanged = false;
        }
    }

    private void update(BTreePage page, byte[] key, ValueUpdate update) {
        if (page.isLeaf) {
            updateLeaf(page, key, update);
            return;
        }
        int index = childIndexFor(key, page);
        BTreePage child = childOf(page, index);
        update(child, key, update);
        if (child.count() == 0) {
            delete(page.childAt(index));
            page.remove(index);
        } else if (isOverfull(child)) {
            splitChild(page, index);
        }
    }

    private static void updateLeaf(BTreePage leaf, byte[] key, ValueUpdate update) {
        int index = leaf.search(key);
        byte[] value = update.apply(index < 0 ? null : leaf.valueAt(index));
        if (value != null && index < 0) {
            leaf.insert(-index - 1, key, value);
        } else if (value != null) {
            leaf.replaceValue(index, value);
        } else if (index >= 0) {
            leaf.remove(index);
        }
    }

    private byte @Nullable [] ceilingKey(BTreePage page, byte[] key) {
        if (page.isLeaf) {
            int index = insertionPoint(key, page);
            return index < page.count() ? page.keyAt(index) : null;
        }
        byte[] found = null;
        for (int index = childIndexFor(key, page); found == null && index < page.count(); index++) {
            found = ceilingKey(childOf(page, index), key);
        }
        return found;
    }

    private byte @Nullable [] lowerKey(BTreePage page, byte[] key) {
        if (page.isLeaf) {
            int index = insertionPoint(key, page);
            return index > 0 ? page.keyAt(index - 1) : null;
        }
        byte[] found = null;
        for (int index = childIndexFor(key, page); found == null && index >= 0; index--) {
            found = lowerKey(childOf(page, index), key);
        }
        return found;
    }

    private void splitChild(BTreePage parent, int index) {
        BTreePage lower = childOf(parent, index);
        BTreePage upper = lower.split();
        byte[] bound = upper.keyAt(0);
        if (lower.isLeaf) {
            // The shortest key that separates the two leaves lets more children fit in the parent.
            bound = Arrays.copyOf(bound, Arrays.mismatch(lower.keyAt(lower.count() - 1), bound) + 1);
        }
        if (index == 0) {
            // Once an earlier child was deleted, this child may hold keys below its own lower bound.
            byte[] number = parent.valueAt(0);
            parent.remove(0);
            parent.insert(0, new byte[0], number);
        }
        addChild(parent, index + 1, bound, upper);
    }

    /** Gives a page a new number, and a place in its parent. */
    private void addChild(BTreePage parent, int index, byte[] lowerBound, BTreePage child) {
        parent.insert(
                index, lowerBound, new ByteWriter().number(++lastPageNumber).toBytes());
        loaded.put(lastPageNumber, child);
        child.isChanged = true;
        root.isChanged = true;
    }

    private void delete(long number) {
        loaded.remove(number);
        deleted.add(number);
    }

    private BTreePage childOf(BTreePage parent, int index) {
        return loaded.computeIfAbsent(
                parent.childAt(index), number -> BTreePage.read(requireNonNull(store.read(number)), 0));
    }

    private static int childIndexFor(byte[] key, BTreePage parent) {
        int index = parent.search(key);
        return index >= 0 ? index : Math.max(0, -index - 2);
    }

    private static int insertionPoint(byte[] key, BTreePage leaf) {
        int index = leaf.search(key);
        return index >= 0 ? index : -index - 1;
    }

    private static boolean isOverfull(BTreePage page) {
        return page.size() > (page.isLeaf ? MAX_LEAF_BYTES : MAX_BRANCH_BYTES) && page.count() >= MIN_ENTRIES_TO_SPLIT;
    }
}
