package dev.openrec.rebuild;

import dev.openrec.core.OpenrecException;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Reads a table that was just written, every page against its checksum, and compares its size with what went in. */
final class ReadBack {
    private ReadBack() {}

    /** A table's rows, and the bytes in its JSON column. */
    record Size(long rows, long bytes) implements Serializable {}

    static void check(Cluster cluster, Location table, StructType schema, String jsonColumn, Size written) {
        int column = schema.fieldIndex(jsonColumn);
        TaskResults<Size> results = new TaskResults<>(cluster);
        VoidFunction<Iterator<InternalRow>> measure = rows -> {
            long count = 0;
            long bytes = 0;
            for (; rows.hasNext(); count++) {
                bytes += rows.next().getUTF8String(column).numBytes();
            }
            results.report(new Size(count, bytes));
        };
        // Internal rows are decoded from the file, but not converted to Java objects as well.
        cluster.read(table, schema).queryExecution().toRdd().toJavaRDD().foreachPartition(measure);
        Size found = new Size(results.sum(Size::rows), results.sum(Size::bytes));
        if (!found.equals(written)) {
            throw new OpenrecException(
                    table + " does not read back as written (" + found + ", not " + written + "). Check the disk.");
        }
    }
}
