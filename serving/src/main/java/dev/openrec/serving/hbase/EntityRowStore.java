package dev.openrec.serving.hbase;

import dev.openrec.core.serving.HBaseEntityRow;
import java.util.List;

/** The tables of entities. After any failure, a new instance is needed. */
public interface EntityRowStore extends AutoCloseable {
    /** Returns whether any table had to be created. */
    boolean createMissingTables();

    /**
     * Puts and removes rows, each only if nothing of a later revision has been written to it. After a failure, any of
     * them may have been written. Returns how many were left out because their key is too long.
     */
    int write(List<HBaseEntityRow> rows, long revision);

    @Override
    void close();
}
