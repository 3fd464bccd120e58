package dev.openrec.datasets.iceberg;

import static org.apache.spark.sql.functions.bit_xor;
import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.snapshot.SnapshotForDisplay;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.generation.GenerationSnapshots;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.CurrentSparkTask;
import dev.openrec.rebuild.spark.SparkInternalRow;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one Iceberg table after they have passed every check. Spark keeps them on disk until they are written.
 */
record ValidatedIcebergRows(IcebergExportTableSchema table, Dataset<Row> rows, Fingerprint fingerprint) {
    /** A temporary column for each entity's event count. No column of a table can have this name. */
    private static final String EVENTS = "#events";

    /** A row count and an order-independent hash, which together identify a set of rows. */
    record Fingerprint(long rows, long hashes) {
        static Fingerprint of(Dataset<Row> rows) {
            // Spark refuses to hash a map, but hashes the list of its entries.
            Column[] all = Stream.of(rows.schema().fields())
                    .map(field -> field.dataType() instanceof MapType
                            ? functions.map_entries(quotedColumn(field.name()))
                            : quotedColumn(field.name()))
                    .toArray(Column[]::new);
            Row found = rows.agg(count(lit(1)), coalesce(bit_xor(xxhash64(all)), lit(0L)))
                    .first();
            return new Fingerprint(found.getLong(0), found.getLong(1));
        }
    }

    static ValidatedIcebergRows of(
            IcebergExportTableSchema table, RebuildGeneration generation, BatchSparkSession cluster) {
        Dataset<Row> withEventCounts = read(table, generation, cluster).persist(StorageLevel.DISK_ONLY());
        Dataset<Row> rows = withEventCounts.drop(EVENTS);
        Fingerprint fingerprint = Fingerprint.of(rows);
        RebuildGenerationCounts counts = generation.manifest().counts();
        // Every event has a user and an item, but not every event names a custom entity, whose count is therefore left
        // at 0.
        long expectedEvents = table.kind().isBuiltIn() ? counts.events() - counts.eventsAhead() : 0;
        long events = withEventCounts
                .agg(coalesce(functions.sum(quotedColumn(EVENTS)), lit(0L)))
                .first()
                .getLong(0);
        if (fingerprint.rows() != table.rows() || events != expectedEvents) {
            throw new OpenrecException(
                    IcebergExport.NOTHING_WRITTEN + ": generation " + generation.id() + " has " + fingerprint.rows()
                            + " " + table.kind() + " snapshots with " + events + " events, where its manifest has "
                            + table.rows() + " with " + expectedEvents + ". It is damaged; rebuild it.");
        }
        ValidatedIcebergRows validated = new ValidatedIcebergRows(table, rows, fingerprint);
        table.columns().stream().filter(IcebergColumnMapping::isKey).forEach(validated::checkUnique);
        return validated;
    }

    private void checkUnique(IcebergColumnMapping key) {
        List<Row> repeated = rows.groupBy(quotedColumn(key.name()).as("key"))
                .count()
                .where(col("count").gt(1))
                .takeAsList(1);
        if (!repeated.isEmpty()) {
            throw new OpenrecException(
                    IcebergExport.NOTHING_WRITTEN + ": " + repeated.get(0).getLong(1) + " rows of "
                            + table.name() + " would have the key "
                            + Strings.quote(repeated.get(0).get(0).toString())
                            + (key.type() == IcebergColumnMapping.Type.STRING
                                    ? ". The generation is damaged; rebuild it."
                                    : ". Ids such as 7 and 007 become equal as numbers; keep the key a string."));
        }
    }

    private static Dataset<Row> read(
            IcebergExportTableSchema table, RebuildGeneration generation, BatchSparkSession cluster) {
        List<GenerationSnapshots.Part> parts = generation.snapshots().parts(table.kind());
        JavaRDD<SparkInternalRow> rows = cluster.context()
                .parallelize(parts, Math.max(1, Math.min(parts.size(), cluster.partitions())))
                .flatMap(part -> {
                    GenerationSnapshots.PartReader reader = part.open();
                    CurrentSparkTask.onCompletion(reader::close);
                    return PeekingIterator.generate(reader::next);
                })
                .map(snapshot -> cells(table, SnapshotForDisplay.parse(snapshot.get())));
        StructType schema = new StructType();
        for (IcebergColumnMapping column : table.columns()) {
            schema = schema.add(column.name(), column.type().toString());
        }
        return cluster.frameOf(rows, schema.add(EVENTS, DataTypes.LongType));
    }

    private static SparkInternalRow cells(IcebergExportTableSchema table, SnapshotForDisplay snapshot) {
        Stream<@Nullable Object> cells = table.columns().stream().map(column -> column.valueIn(snapshot));
        long events = snapshot.features().getOrDefault("event_count", 0.0).longValue();
        return SparkInternalRow.of(Stream.concat(cells, Stream.of(events)).toArray());
    }

    private static Column quotedColumn(String name) {
        return col("`" + name + "`");
    }
}
