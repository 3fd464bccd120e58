package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** A folder of resolved mutations, in Parquet. */
record LedgerFiles(Cluster cluster, Location folder) {
    /** Counts a table's rows. */
    static final class Census implements Serializable {
        private static final int TYPE = LedgerRow.SCHEMA.fieldIndex(LedgerRow.ENTITY_TYPE);
        private static final int WON = LedgerRow.SCHEMA.fieldIndex(LedgerRow.WON);
        private static final int DELETED = LedgerRow.SCHEMA.fieldIndex(LedgerRow.DELETED);
        private static final int TIED = LedgerRow.SCHEMA.fieldIndex(LedgerRow.TIED);
        private static final int EVENT = LedgerRow.SCHEMA.fieldIndex(LedgerRow.EVENT);
        private static final int TIME = EventColumns.SCHEMA.fieldIndex(EventColumns.TIME);

        private final Map<String, Long> live = new HashMap<>();
        long rows;
        long deleted;
        long tied;

        /** Of the live events; -1 if there are none. */
        long newestEvent = -1;

        long live(EntityType type) {
            return live.getOrDefault(type.toString(), 0L);
        }

        long winners() {
            return deleted + EntityType.ALL.stream().mapToLong(this::live).sum();
        }

        private void add(InternalRow row) {
            rows++;
            if (row.getBoolean(WON) && row.getBoolean(DELETED)) {
                deleted++;
            } else if (row.getBoolean(WON)) {
                live.merge(row.getString(TYPE), 1L, Long::sum);
                tied += row.getBoolean(TIED) ? 1 : 0;
                if (!row.isNullAt(EVENT)) {
                    newestEvent = Math.max(
                            newestEvent,
                            row.getStruct(EVENT, EventColumns.SCHEMA.size()).getLong(TIME));
                }
            }
        }

        private Census addAll(Census other) {
            other.live.forEach((type, count) -> live.merge(type, count, Long::sum));
            rows += other.rows;
            deleted += other.deleted;
            tied += other.tied;
            newestEvent = Math.max(newestEvent, other.newestEvent);
            return this;
        }
    }

    void append(Dataset<Row> rows) {
        rows.withColumn(LedgerRow.MESSAGE, col(LedgerRow.MESSAGE).cast(DataTypes.StringType))
                .write()
                .mode("append")
                .option("compression", "zstd")
                .option("parquet.compression.codec.zstd.level", 1)
                .option("parquet.block.size", 16 << 20)
                .option("parquet.page.size.row.check.min", 10)
                .option("parquet.page.size.row.check.max", 100)
                .option("parquet.enable.dictionary#" + LedgerRow.MESSAGE, false)
                .parquet(folder.text());
    }

    /** Reads every page against its checksum, and fails unless there are as many rows as were written. */
    Census readBack(long rowsWritten) {
        // Internal rows are decoded from the file, but not converted to Java objects as well.
        Census census = read().queryExecution()
                .toRdd()
                .toJavaRDD()
                .aggregate(
                        new Census(),
                        (some, row) -> {
                            some.add(row);
                            return some;
                        },
                        Census::addAll);
        if (census.rows != rowsWritten) {
            throw new OpenrecException(folder + " does not read back as it was written. Check the disk.");
        }
        return census;
    }

    Dataset<Row> read() {
        // Without this option, brackets and stars in a folder's name are read as a pattern.
        return cluster.spark()
                .read()
                .schema(LedgerRow.SCHEMA)
                .option("__globPaths__", false)
                .parquet(folder.text());
    }
}
