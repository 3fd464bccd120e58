package dev.openrec.rebuild.restore;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.rebuild.RebuildReport;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.SparkRow;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseEntityRowStore;
import dev.openrec.serving.hbase.HBaseTimestampAllocator;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Writes a generation's winners to HBase from the executors, and removes the rows that only losers name. */
public record HBaseRestore(HBaseAddress hbase) implements Serializable {
    private static final int BATCH_ROWS = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    /** Long enough for a region to move, since a failure costs the whole run. */
    private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(3);

    public void checkReachable() {
        try (HBaseEntityRowStore tables = new HBaseEntityRowStore(hbase, Duration.ofSeconds(30))) {
            tables.missingTables();
        }
    }

    /** {@code revision} comes from {@link HBaseTimestampAllocator}. */
    public RebuildReport.HBaseRowCounts run(LedgerDataset ledger, long revision) {
        try (EntityRowStore tables = new HBaseEntityRowStore(hbase, WRITE_TIMEOUT)) {
            tables.createMissingTables();
        }
        SparkCluster cluster = ledger.cluster();
        return cluster.runStep("Writing HBase", () -> {
            TaskResultAccumulator<RebuildReport.HBaseRowCounts> results = new TaskResultAccumulator<>(cluster);
            cluster.repartitionAndSort(
                            ledger.all(),
                            xxhash64(col(LedgerRow.IDENTITY)),
                            col(LedgerRow.ENTITY_TYPE),
                            col(LedgerRow.IDENTITY),
                            col(LedgerRow.WON))
                    .foreachPartition(sorted -> results.report(write(sorted, revision)));
            return new RebuildReport.HBaseRowCounts(
                    results.sum(RebuildReport.HBaseRowCounts::written),
                    results.sum(RebuildReport.HBaseRowCounts::keyTooLong));
        });
    }

    /** Each identity's losers come just before its winner. */
    private RebuildReport.HBaseRowCounts write(Iterator<SparkRow> sorted, long revision) {
        long rows = 0;
        long leftOut = 0;
        long bytes = 0;
        List<HBaseEntityRow> batch = new ArrayList<>();
        Set<String> keysNamed = new HashSet<>();
        try (EntityRowStore tables = new HBaseEntityRowStore(hbase, WRITE_TIMEOUT)) {
            while (sorted.hasNext()) {
                LedgerRow row = LedgerRow.from(sorted.next());
                HBaseEntityRow entity = HBaseEntityRow.of(row.parsed());
                if (!row.won()) {
                    keysNamed.add(entity.key());
                    continue;
                }
                keysNamed.remove(entity.key());
                keysNamed.forEach(key -> batch.add(HBaseEntityRow.removed(entity.type(), key)));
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
        return new RebuildReport.HBaseRowCounts(rows - leftOut, leftOut);
    }
}
