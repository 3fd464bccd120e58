package dev.openrec.core.btree;

import org.jspecify.annotations.Nullable;

/** Stores the pages of one {@link BTree} by their numbers. The tree never changes an array that it has read or written. */
public interface PageStore {
    /** The store of a tree that starts empty and is never saved. */
    PageStore NONE = new PageStore() {
        @Override
        public byte @Nullable [] read(long page) {
            return null;
        }

        @Override
        public void write(long page, byte @Nullable [] bytes) {
            throw new UnsupportedOperationException("This tree is kept in memory only");
        }
    };

    byte @Nullable [] read(long page);

    /** Null bytes delete the page. */
    void write(long page, byte @Nullable [] bytes);
}
