package dev.openrec.rebuild.recompute;

import dev.openrec.core.btree.PageStore;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.sorted.SortedTable;
import dev.openrec.history.sorted.SortedTableEditor;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Holds the pages of one entity's operators while its snapshot is folded, and spills them to disk if they are very many. */
final class SpillingPageStore implements PageStore, Closeable {
    private static final long MEMORY_BYTES = 16 << 20;

    private final File scratch;

    /** Null until a page is written, which happens only for an entity with many events. */
    private @Nullable SortedTableEditor pages;

    SpillingPageStore(File scratch) {
        this.scratch = scratch;
    }

    @Override
    public byte @Nullable [] read(long page) {
        return pages == null ? null : pages.get(keyOf(page));
    }

    @Override
    public void write(long page, byte @Nullable [] bytes) {
        if (pages == null) {
            pages = new SortedTableEditor(FileLocation.of(scratch), SortedTable.EMPTY, scratch, MEMORY_BYTES);
        }
        if (bytes == null) {
            pages.remove(keyOf(page));
        } else {
            pages.put(keyOf(page), bytes);
        }
    }

    @Override
    public void close() throws IOException {
        if (pages != null) {
            pages.close();
        }
    }

    private static byte[] keyOf(long page) {
        return new ByteWriter(Long.BYTES).fixed(page).toBytes();
    }
}
