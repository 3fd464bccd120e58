package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.serving.EntityRow;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.hbase.HBaseRowStore;
import dev.openrec.stores.hbase.RebuildTimestamps;
import dev.openrec.stores.hbase.RowStore;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;

/** Writes a generation's winners to HBase from the executors, and removes the rows that only losers name. */
record HBaseRestore(HBaseAddress hbase) implements Serializable {
    private static final int BATCH_ROWS = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    /** Long enough for a region to move, since a failure costs the whole run. */
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    void checkReachable() {
        try (HBaseRowStore tables = new HBaseRowStore(hbase, Duration.ofSeconds(30))) {
            tables.missingTables();
        }
    }

    /** {@code revision} comes from {@link RebuildTimestamps}. */
    RebuildReport.Rows run(Ledger ledger, long revision) {
        try (RowStore tables = new HBaseRowStore(hbase, PATIENCE)) {
            tables.createMissingTables();
        }
        Cluster cluster = ledger.cluster();
        return cluster.step("Writing HBase", () -> {
            TaskResults<RebuildReport.Rows> results = new TaskResults<>(cluster);
            Cluster.rowsOf(cluster.grouped(
                            ledger.all(),
                            xxhash64(col(LedgerRow.IDENTITY)),
                            col(LedgerRow.ENTITY_TYPE),
                            col(LedgerRow.IDENTITY),
                            col(LedgerRow.WON)))
                    .foreachPartition(sorted -> results.report(write(sorted, revision)));
            return new RebuildReport.Rows(
                    results.sum(RebuildReport.Rows::written), results.sum(RebuildReport.Rows::keyTooLong));
        });
    }

    /** Each identity's losers come just before its winner. */
    private RebuildReport.Rows write(Iterator<InternalRow> sorted, long revision) {
        long rows = 0;
        long leftOut = 0;
        long bytes = 0;
        List<EntityRow> batch = new ArrayList<>();
        Set<String> keysNamed = new HashSet<>();
        try (RowStore tables = new HBaseRowStore(hbase, PATIENCE)) {
            while (sorted.hasNext()) {
                LedgerRow row = LedgerRow.from(sorted.next());
                EntityRow entity = EntityRow.of(row.parsed());
                if (!row.won()) {
                    keysNamed.add(entity.key());
                    continue;
                }
                keysNamed.remove(entity.key());
                keysNamed.forEach(key -> batch.add(EntityRow.removed(entity.type(), key)));
                keysNamed.clear();
                batch.add(entity);
                bytes += row.message().length;
                if (batch.size() >= BATCH_ROWS || bytes >= BATCH_BYTES || !sorted.hasNext()) {
                    leftOut += tables.write(batch, revision);
                    rows += batch.size();
                    batch.clear();
                    bytes = 0;
                }
            }
        }
        return new RebuildReport.Rows(rows - leftOut, leftOut);
    }
}
