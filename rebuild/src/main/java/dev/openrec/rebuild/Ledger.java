package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.generation.Generation;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;

/** A generation's table of resolved mutations, in Parquet. */
record Ledger(Cluster cluster, Generation generation) {
    /** The table's rows, and the bytes of their messages. */
    record Size(long rows, long bytes) implements Serializable {}

    void write(Dataset<Row> rows) {
        rows.withColumn(LedgerRow.MESSAGE, col(LedgerRow.MESSAGE).cast(DataTypes.StringType))
                .write()
                .option("compression", "zstd")
                .option("parquet.compression.codec.zstd.level", 1)
                .option("parquet.block.size", 16 << 20)
                .option("parquet.page.size.row.check.min", 10)
                .option("parquet.page.size.row.check.max", 100)
                .option("parquet.enable.dictionary#" + LedgerRow.MESSAGE, false)
                .parquet(generation.mutations().text());
    }

    Dataset<Row> of(EntityType type) {
        return all().where(col(LedgerRow.ENTITY_TYPE).equalTo(type.toString()));
    }

    /** Reads every page against its checksum, and compares the table's size with what went in. */
    void readBack(Size written) {
        int message = LedgerRow.SCHEMA.fieldIndex(LedgerRow.MESSAGE);
        TaskResults<Size> results = new TaskResults<>(cluster);
        VoidFunction<Iterator<InternalRow>> measure = rows -> {
            long count = 0;
            long bytes = 0;
            for (; rows.hasNext(); count++) {
                bytes += rows.next().getBinary(message).length;
            }
            results.report(new Size(count, bytes));
        };
        // Internal rows are decoded from the file, but not converted to Java objects as well.
        all().queryExecution().toRdd().toJavaRDD().foreachPartition(measure);
        if (!new Size(results.sum(Size::rows), results.sum(Size::bytes)).equals(written)) {
            throw new OpenrecException(
                    generation.mutations() + " does not read back as it was written. Check the disk.");
        }
    }

    Dataset<Row> all() {
        // Without this option, brackets and stars in a folder's name are read as a pattern.
        return cluster.spark()
                .read()
                .schema(LedgerRow.SCHEMA)
                .option("__globPaths__", false)
                .parquet(generation.mutations().text());
    }
}
