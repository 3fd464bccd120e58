package dev.openrec.rebuild.restore;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.hbase.HBaseEntityTables;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;

/** Writes the ledger's winners to HBase from the executors, and deletes the rows whose keys only losers have. */
public record HBaseRestorer(HBaseAddress hbase) implements Serializable {
    private static final int TIMESTAMP_FORMAT = 1;
    private static final int BATCH_ROWS = 1000;
    private static final int BATCH_BYTES = 4 << 20;

    /** Long enough for an HBase region to move, since a failed write fails the whole rebuild. */
    private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(3);

    /** The number of rows that were put or deleted, and of rows that were skipped because their key is too long. */
    public record RowCounts(long written, long keyTooLong) implements Serializable {}

    record LastTimestamp(int format, long timestamp) {}

    public void checkReachable() {
        try (HBaseClientEntityTables tables = new HBaseClientEntityTables(hbase, Duration.ofSeconds(30))) {
            tables.missingTables();
        }
    }

    public RowCounts run(LedgerDataset ledger, RedisRevisionFence fence, JobWorkspace workspace) {
        long timestamp = nextTimestamp(fence, workspace);
        try (HBaseEntityTables tables = new HBaseClientEntityTables(hbase, WRITE_TIMEOUT)) {
            tables.createMissingTables();
        }
        BatchSparkSession cluster = ledger.cluster();
        List<RowCounts> tasks = cluster.runStep("Writing HBase", () -> {
            JavaRDD<SparkInternalRow> sorted = cluster.repartitionAndSort(
                    ledger.all(),
                    xxhash64(col(LedgerRow.IDENTITY)),
                    col(LedgerRow.ENTITY_TYPE),
                    col(LedgerRow.IDENTITY),
                    col(LedgerRow.WON));
            return BatchSparkSession.runOnEachPartition(sorted, rows -> write(rows, timestamp));
        });
        return new RowCounts(
                tasks.stream().mapToLong(RowCounts::written).sum(),
                tasks.stream().mapToLong(RowCounts::keyTooLong).sum());
    }

    /**
     * Returns a greater cell timestamp than the previous rebuild had. The fence's revision alone would not do: it stays
     * the same while no stream runs, and in HBase a delete hides a later put with the same timestamp. The timestamp is
     * recorded before it is used, since a run that fails may have written some rows.
     */
    private static long nextTimestamp(RedisRevisionFence fence, JobWorkspace workspace) {
        FileLocation file = workspace.data().root().resolve("hbase-timestamp.json");
        long last = VersionedJsonDocuments.find(file, LastTimestamp.class, TIMESTAMP_FORMAT)
                .map(LastTimestamp::timestamp)
                .orElse(0L);
        long next = Math.max(last, fence.revision()) + 1;
        try {
            workspace.replaceDocument(file, new LastTimestamp(TIMESTAMP_FORMAT, next));
        } catch (IOException e) {
            throw OpenrecException.because("Cannot write to " + file, e);
        }
        return next;
    }

    /** The input must have each identity's losers just before its winner. */
    private RowCounts write(Iterator<SparkInternalRow> sorted, long timestamp) {
        long rows = 0;
        long keyTooLong = 0;
        long bytes = 0;
        List<HBaseEntityRow> batch = new ArrayList<>();
        Set<String> loserKeys = new HashSet<>();
        try (HBaseEntityTables tables = new HBaseClientEntityTables(hbase, WRITE_TIMEOUT)) {
            while (sorted.hasNext()) {
                LedgerRow row = LedgerRow.from(sorted.next());
                HBaseEntityRow entity = HBaseEntityRow.of(row.parsed());
                if (!row.won()) {
                    loserKeys.add(entity.key());
                    continue;
                }
                loserKeys.remove(entity.key());
                loserKeys.forEach(key -> batch.add(HBaseEntityRow.removed(entity.type(), key)));
                loserKeys.clear();
                batch.add(entity);
                bytes += row.message().length;
                if (batch.size() >= BATCH_ROWS || bytes >= BATCH_BYTES || !sorted.hasNext()) {
                    keyTooLong += tables.write(batch, timestamp);
                    rows += batch.size();
                    batch.clear();
                    bytes = 0;
                }
            }
        }
        return new RowCounts(rows - keyTooLong, keyTooLong);
    }
}
