package dev.openrec.serving.hbase;

import dev.openrec.core.serving.HBaseEntityRow;
import java.util.List;

/** The HBase tables of users, items and events. After any failure, open a new instance. */
public interface HBaseEntityTables extends AutoCloseable {
    /** Returns whether any table had to be created. */
    boolean createMissingTables();

    /**
     * Puts and removes rows. A row that already has a later revision stays as it is. After a failure, any of the rows
     * may have been written.
     *
     * @return the number of rows that were skipped because their key is too long
     */
    int write(List<HBaseEntityRow> rows, long revision);

    @Override
    void close();
}
