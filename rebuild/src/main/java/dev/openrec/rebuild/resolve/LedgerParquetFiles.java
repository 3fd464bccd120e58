package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.SyncingHdfsFileSystem;
import dev.openrec.history.generation.MutationParquetFile;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.SparkRow;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;

/** A folder of resolved mutations, in Parquet. */
public record LedgerParquetFiles(SparkCluster cluster, FileLocation folder) {
    static final Column FILE_NAME = col("_metadata.file_name");

    /** Counts a table's rows. */
    public static final class RowCounts implements Serializable {
        private static final Column[] COLUMNS = Stream.of(
                        LedgerRow.ENTITY_TYPE, LedgerRow.WON, LedgerRow.DELETED, LedgerRow.TIED)
                .map(name -> col(name))
                .toArray(Column[]::new);
        private static final int TYPE = 0;
        private static final int WON = 1;
        private static final int DELETED = 2;
        private static final int TIED = 3;

        private final Map<String, Long> live = new HashMap<>();
        public long rows;
        long deleted;
        long tied;

        long live(EntityType type) {
            return live.getOrDefault(type.toString(), 0L);
        }

        long winners() {
            return deleted + EntityType.ALL.stream().mapToLong(this::live).sum();
        }

        private void add(SparkRow row) {
            rows++;
            if (row.getBoolean(WON) && row.getBoolean(DELETED)) {
                deleted++;
            } else if (row.getBoolean(WON)) {
                String type = row.getString(TYPE);
                live.merge(type, 1L, Long::sum);
                tied += row.getBoolean(TIED) ? 1 : 0;
            }
        }

        private RowCounts addAll(RowCounts other) {
            other.live.forEach((type, count) -> live.merge(type, count, Long::sum));
            rows += other.rows;
            deleted += other.deleted;
            tied += other.tied;
            return this;
        }
    }

    void append(Dataset<Row> rows) {
        rows.withColumn(LedgerRow.MESSAGE, col(LedgerRow.MESSAGE).cast(DataTypes.StringType))
                .write()
                .mode("append")
                .options(SyncingHdfsFileSystem.SETTINGS)
                .option("compression", "zstd")
                .option("parquet.compression.codec.zstd.level", 1)
                .option("parquet.block.size", 16 << 20)
                .option("parquet.page.size.row.check.min", 10)
                .option("parquet.page.size.row.check.max", 100)
                // These seldom repeat, and looking them up in a dictionary is what costs most in writing them.
                .options(Stream.of(
                                LedgerRow.MESSAGE,
                                LedgerRow.IDENTITY,
                                LedgerRow.OCCURRED_AT,
                                LedgerRow.KAFKA_TIMESTAMP,
                                LedgerRow.KAFKA_OFFSET,
                                LedgerRow.BUSINESS_TIME,
                                LedgerRow.DIGEST,
                                LedgerRow.EVENT + ".time")
                        .collect(Collectors.toMap(column -> "parquet.enable.dictionary#" + column, column -> "false")))
                .parquet(folder.text());
    }

    /** Fails unless every file is sound, and there are as many rows as were written. Returns all the files' checksums. */
    Map<String, Long> verify(long rowsWritten, Map<String, Long> checksums) throws IOException {
        List<FileLocation> files = largestFirst();
        Map<String, Long> known = new HashMap<>(checksums);
        List<MutationParquetFile.Summary> proofs = cluster.context()
                .parallelize(files, Math.max(1, files.size()))
                .map(file -> new MutationParquetFile(file).verify(known.get(file.name())))
                .collect();
        if (proofs.stream().mapToLong(MutationParquetFile.Summary::rows).sum() != rowsWritten) {
            throw new OpenrecException(folder + " does not read back as it was written. Check the disk.");
        }
        Map<String, Long> found = new TreeMap<>();
        for (int i = 0; i < files.size(); i++) {
            found.put(files.get(i).name(), proofs.get(i).checksum());
        }
        return found;
    }

    RowCounts countRows() {
        return SparkCluster.rowsOf(read().select(RowCounts.COLUMNS))
                .aggregate(
                        new RowCounts(),
                        (some, row) -> {
                            some.add(row);
                            return some;
                        },
                        RowCounts::addAll);
    }

    List<FileLocation> largestFirst() throws IOException {
        return folder.filesLargestFirst(".parquet");
    }

    /** Not by their paths: without patterns, Spark reads each of several paths once for each that has a bracket or star. */
    Dataset<Row> read(List<FileLocation> files) {
        return read().where(FILE_NAME.isInCollection(
                files.stream().map(FileLocation::name).toList()));
    }

    public Dataset<Row> read() {
        return cluster.readParquet(folder, LedgerRow.SCHEMA);
    }
}
