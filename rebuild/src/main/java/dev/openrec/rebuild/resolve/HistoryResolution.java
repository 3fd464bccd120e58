package dev.openrec.rebuild.resolve;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.generation.BaseGeneration;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationCounts;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.generation.MutationParquetFile;
import dev.openrec.history.log.IdentityBloomFilter;
import dev.openrec.rebuild.GenerationSnapshotWriter;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.SparkRow;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import dev.openrec.rebuild.spark.WorkerFolderAccessCheck;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The first pass: reads history and resolves each identity once. With a generation to start from, only the identities
 * that new lines name are resolved again; the rest of its rows are carried over, without a shuffle: in place for a check, and as an {@link CarriedOverLedgerFiles} for a new generation.
 */
public final class HistoryResolution {

    private final SparkCluster cluster;
    private final HistoryScanPlan scanPlan;
    private final LedgerParquetFiles resolved;
    private final SparkHistoryReader parsed;
    private final TaskResultAccumulator<LedgerWinnerSelector.Result> resolvers;
    private @Nullable Dataset<Row> carriedRows;
    private @Nullable CarriedOverLedgerFiles carriedFiles;

    /** Whether the result is to be read as a {@link #ledger}, or {@linkplain #writeLedgerTo settled}. */
    public enum Purpose {
        READ_ONLY,
        NEW_GENERATION
    }

    public record WrittenLedger(LedgerParquetFiles.RowCounts census, Map<String, Long> checksums) {}

    private HistoryResolution(SparkCluster cluster, HistoryScanPlan scanPlan, FileLocation folder) {
        this.cluster = cluster;
        this.scanPlan = scanPlan;
        this.resolved = new LedgerParquetFiles(cluster, folder);
        this.parsed = new SparkHistoryReader(cluster, scanPlan.slices());
        this.resolvers = new TaskResultAccumulator<>(cluster);
    }

    /** What has to be resolved is written to {@code folder}. */
    public static HistoryResolution run(
            SparkCluster cluster,
            HistoryScanPlan scanPlan,
            Purpose purpose,
            FileLocation folder,
            ProgressListener progress) {
        HistoryResolution resolution =
                new HistoryResolution(cluster, withVerifiedBase(cluster, scanPlan, progress), folder);
        return cluster.runStep("Resolving history", () -> resolution.resolve(purpose));
    }

    public HistoryScanPlan reading() {
        return scanPlan;
    }

    public LedgerDataset ledger() {
        if (carriedRows == null) {
            return new LedgerDataset(cluster, resolved.read());
        }
        return new LedgerDataset(
                cluster,
                scanPlan.slices().isEmpty() ? carriedRows : resolved.read().union(carriedRows));
    }

    /** Makes the whole ledger one table in a generation's folder, and reads it back. */
    public WrittenLedger writeLedgerTo(Generation generation) {
        return cluster.runStep("Writing the generation", () -> {
            long rows = resolvers.sum(task -> task.rowsWritten);
            if (carriedRows != null) {
                rows += carriedRows.count();
                resolved.append(carriedRows.coalesce(cluster.cores()));
            }
            Map<String, Long> checksums = new HashMap<>();
            if (carriedFiles != null) {
                Map<String, MutationParquetFile.Summary> copies = carriedFiles.copyInto(
                        resolved.folder(), resolvers.all().stream().flatMap(task -> task.flagChanges.stream()));
                copies.forEach((name, copy) -> checksums.put(name, copy.checksum()));
                rows += copies.values().stream()
                        .mapToLong(MutationParquetFile.Summary::rows)
                        .sum();
            }
            resolved.folder().moveTo(generation.mutations());
            LedgerParquetFiles settled = new LedgerParquetFiles(cluster, generation.mutations());
            Map<String, Long> proven = settled.verify(rows, checksums);
            return new WrittenLedger(settled.countRows(), proven);
        });
    }

    /** One place and cause for each reason. */
    public Map<String, String> firstJunk() {
        Map<String, String> first = new TreeMap<>();
        if (scanPlan.base() != null) {
            first.putAll(requireNonNull(scanPlan.base().manifest().ledger()).firstJunk());
        }
        parsed.junk().firstByReason().forEach(first::putIfAbsent);
        return first;
    }

    public GenerationCounts counts(LedgerParquetFiles.RowCounts rowCounts, GenerationSnapshotWriter.Result folded) {
        GenerationCounts before =
                scanPlan.base() == null ? null : scanPlan.base().manifest().counts();
        Map<String, Long> junk = new TreeMap<>(before == null ? Map.of() : before.junk());
        parsed.junk().byReason().forEach((reason, count) -> junk.merge(reason, count, Long::sum));
        long lines = parsed.lines() + (before == null ? 0 : before.lines());
        long repeats = resolvers.sum(task -> task.repeats) + (before == null ? 0 : before.repeats());
        long valid = lines - junk.values().stream().mapToLong(Long::longValue).sum();
        return new GenerationCounts(
                lines,
                junk,
                repeats,
                valid - repeats - rowCounts.winners(),
                rowCounts.deleted,
                rowCounts.tied,
                rowCounts.live(EntityType.EVENT),
                rowCounts.live(EntityType.USER),
                rowCounts.live(EntityType.ITEM),
                rowCounts.live(EntityType.EVENT) - folded.countedEvents(),
                folded.newestCountedEvent(),
                folded.snapshots());
    }

    /** History can give all that a generation has, so a damaged one costs only time. */
    private static HistoryScanPlan withVerifiedBase(
            SparkCluster cluster, HistoryScanPlan scanPlan, ProgressListener progress) {
        BaseGeneration base = scanPlan.base();
        if (base == null) {
            return scanPlan;
        }
        GenerationManifest.LedgerMetadata ledger =
                requireNonNull(base.manifest().ledger());
        try {
            cluster.runStep(
                    "Checking the generation",
                    () -> new LedgerParquetFiles(cluster, base.generation().mutations())
                            .verify(ledger.rows(), requireNonNullElse(ledger.checksums(), Map.of())));
            return scanPlan;
        } catch (OpenrecException e) {
            if (cluster.isStopped()) {
                throw e;
            }
            progress.note(e.getMessage() + " Reading all of history instead.");
            return HistoryScanPlan.fullScan(
                    scanPlan.history(), "generation " + base.generation().id() + " is damaged");
        }
    }

    private HistoryResolution resolve(Purpose purpose) throws IOException {
        BaseGeneration base = scanPlan.base();
        if (base != null && purpose == Purpose.NEW_GENERATION) {
            carriedFiles = CarriedOverLedgerFiles.of(
                    cluster, base.generation(), !scanPlan.slices().isEmpty());
        } else if (base != null) {
            carriedRows = new LedgerParquetFiles(cluster, base.generation().mutations()).read();
        }
        if (scanPlan.slices().isEmpty()) {
            return this;
        }
        JavaRDD<SparkRow> lines = parsed.messages()
                .map(message -> new LedgerRow(message.mutation(), false, false, message.line()).toRow());
        Dataset<Row> rows = cluster.frameOf(lines, LedgerRow.SCHEMA)
                .withColumn(LedgerWinnerSelector.FILE, lit(null).cast(DataTypes.StringType))
                .withColumn(LedgerWinnerSelector.ROW, lit(null).cast(DataTypes.LongType));
        if (carriedFiles != null) {
            Column touched = identityFilter(cluster, lines, scanPlan.bytes());
            rows = rows.union(carriedFiles.rowsToResolve(touched));
            carriedRows = carriedFiles.rowsToRewrite(touched).orElse(null);
        } else if (carriedRows != null) {
            Column touched = identityFilter(cluster, lines, scanPlan.bytes());
            rows = rows.unionByName(carriedRows.where(touched), true);
            carriedRows = carriedRows.where(not(touched));
        }
        resolved.append(winners(cluster, rows, cluster.partitionsFor(scanPlan.bytes()), resolvers));
        long written = resolvers.sum(task -> task.rowsWritten);
        // A worker may have joined since the folders were checked, and a check reads nothing back later.
        if (!cluster.isLocal() && resolved.read().count() != written) {
            throw new OpenrecException("Not all that the Spark workers wrote has reached " + resolved.folder() + ". "
                    + WorkerFolderAccessCheck.ADVICE);
        }
        if (base == null && written == 0) {
            throw new OpenrecException("The history at " + scanPlan.history().folder() + " has no valid message."
                    + firstJunk().values().stream()
                            .findFirst()
                            .map(junk -> " See " + junk)
                            .orElse(""));
        }
        return this;
    }

    /** True for the identities of these lines, and for a few others, which are then resolved again to no effect. */
    private static Column identityFilter(SparkCluster cluster, JavaRDD<SparkRow> lines, long bytes) {

        Broadcast<IdentityBloomFilter> sieve = cluster.context()
                .broadcast(lines.mapPartitions(rows -> {
                            IdentityBloomFilter some = new IdentityBloomFilter(bytes);
                            rows.forEachRemaining(row -> some.add(row.getString(LedgerRow.IDENTITY_AT)));
                            return List.of(some).iterator();
                        })
                        .treeReduce(IdentityBloomFilter::addAll));
        return udf((UDF1<String, Boolean>) id -> sieve.value().mightContain(id), DataTypes.BooleanType)
                .apply(col(LedgerRow.IDENTITY));
    }

    private static Dataset<Row> winners(
            SparkCluster cluster,
            Dataset<Row> rows,
            int partitions,
            TaskResultAccumulator<LedgerWinnerSelector.Result> results) {
        // Identities share long prefixes, and Spark sorts fastest when the first eight bytes differ.
        JavaRDD<SparkRow> sorted = SparkCluster.repartitionAndSort(
                rows,
                partitions,
                xxhash64(col(LedgerRow.IDENTITY)),
                col(LedgerRow.ENTITY_TYPE),
                col(LedgerRow.IDENTITY),
                col(LedgerRow.DIGEST),
                col(LedgerWinnerSelector.ROW).desc(),
                col(LedgerRow.TIED).desc());
        return cluster.frameOf(
                        sorted.mapPartitions(some -> new LedgerWinnerSelector(some, results)),
                        LedgerWinnerSelector.INPUT)
                .drop(LedgerWinnerSelector.FILE, LedgerWinnerSelector.ROW);
    }
}
