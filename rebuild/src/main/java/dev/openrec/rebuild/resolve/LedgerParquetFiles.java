package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.SyncingHdfsFileSystem;
import dev.openrec.history.generation.LedgerFileVerifierAndCopier;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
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

/** A folder of Parquet files that hold {@link LedgerRow}s. */
record LedgerParquetFiles(BatchSparkSession cluster, FileLocation folder) {
    static final Column FILE_NAME = col("_metadata.file_name");

    /** Counts the winners: the live ones by type, the deleted ones, and the live ones that won a tie. */
    static final class WinnerCounts implements Serializable {

        private final Map<String, Long> live = new HashMap<>();

        long deleted;
        long tied;

        long live(EntityType type) {
            return live.getOrDefault(type.toString(), 0L);
        }

        long total() {
            return deleted + EntityType.ALL.stream().mapToLong(this::live).sum();
        }

        private WinnerCounts addWinner(SparkInternalRow row) {
            if (row.getBoolean(1)) {
                deleted++;
            } else {
                live.merge(row.getString(0), 1L, Long::sum);
                tied += row.getBoolean(2) ? 1 : 0;
            }
            return this;
        }

        private WinnerCounts addAll(WinnerCounts other) {
            other.live.forEach((type, count) -> live.merge(type, count, Long::sum));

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
                // The values of these columns seldom repeat, and dictionary look-ups would be the main cost of writing
                // them.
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

    /**
     * Fails unless every file is intact and the files have the expected number of rows. A file that is missing from
     * {@code checksums} is verified by decoding it. Returns the checksums of all the files, by name.
     */
    Map<String, Long> verify(long rowsWritten, Map<String, Long> checksums) throws IOException {
        List<FileLocation> files = largestFirst();
        Map<String, Long> known = new HashMap<>(checksums);
        List<LedgerFileVerifierAndCopier.Summary> summaries = cluster.context()
                .parallelize(files, Math.max(1, files.size()))
                .map(file -> new LedgerFileVerifierAndCopier(file).verify(known.get(file.name())))
                .collect();
        if (summaries.stream()
                        .mapToLong(LedgerFileVerifierAndCopier.Summary::rows)
                        .sum()
                != rowsWritten) {
            throw new OpenrecException(folder + " does not read back as it was written. Check the disk.");
        }
        Map<String, Long> found = new TreeMap<>();
        for (int i = 0; i < files.size(); i++) {
            found.put(files.get(i).name(), summaries.get(i).checksum());
        }
        return found;
    }

    WinnerCounts countWinners() {
        Dataset<Row> winners =
                read().where(col(LedgerRow.WON)).select(LedgerRow.ENTITY_TYPE, LedgerRow.DELETED, LedgerRow.TIED);
        return BatchSparkSession.rowsOf(winners)
                .aggregate(new WinnerCounts(), WinnerCounts::addWinner, WinnerCounts::addAll);
    }

    List<FileLocation> largestFirst() throws IOException {
        return folder.filesLargestFirst(".parquet");
    }

    /**
     * Reads some of the folder's files. It filters by file name instead of passing their paths, because with globbing
     * turned off, Spark reads every path repeatedly if the paths contain a bracket or a star.
     */
    Dataset<Row> read(List<FileLocation> files) {
        return read().where(FILE_NAME.isInCollection(
                files.stream().map(FileLocation::name).toList()));
    }

    Dataset<Row> read() {
        return cluster.readParquet(folder, LedgerRow.SCHEMA);
    }
}
