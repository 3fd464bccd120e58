package dev.openrec.rebuild.resolve;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.udf;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationCounts;
import dev.openrec.history.generation.RebuildGenerationManifest.LedgerMetadata;
import dev.openrec.history.log.IdentityBloomFilter;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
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
 * Builds the ledger on Spark: reads history, and finds the winning mutation of each identity.
 *
 * <p>With a base generation, only the identities that occur in new history lines are resolved again. The base's other
 * rows are carried over without a shuffle. A read-only job reads them where they are, and a new generation copies them
 * with {@link CarriedOverLedgerFiles}.
 */
public final class HistoryResolution {

    private final BatchSparkSession cluster;
    private final HistoryScanPlan scanPlan;
    private final LedgerParquetFiles resolved;
    private final SparkHistoryReader historyReader;
    private final TaskResultAccumulator<LedgerWinnerSelector.Result> taskResults;
    private @Nullable Dataset<Row> carriedRows;
    private @Nullable CarriedOverLedgerFiles carriedFiles;

    /** Says whether the job will read the result with {@link #ledger}, or store it with {@link #writeLedgerTo}. */
    public enum Purpose {
        READ_ONLY,
        NEW_GENERATION
    }

    /** The ledger as it is stored in a generation. */
    public record WrittenLedger(
            LedgerDataset ledger, LedgerMetadata metadata, LedgerParquetFiles.WinnerCounts winners) {}

    private HistoryResolution(BatchSparkSession cluster, HistoryScanPlan scanPlan, FileLocation folder) {
        this.cluster = cluster;
        this.scanPlan = scanPlan;
        this.resolved = new LedgerParquetFiles(cluster, folder);
        this.historyReader = new SparkHistoryReader(cluster, scanPlan.slices());
        this.taskResults = new TaskResultAccumulator<>(cluster);
    }

    /** Resolves history, and writes the newly resolved rows to {@code folder}. */
    public static HistoryResolution run(
            BatchSparkSession cluster,
            HistoryScanPlan scanPlan,
            Purpose purpose,
            FileLocation folder,
            ProgressListener progress) {
        HistoryResolution resolution =
                new HistoryResolution(cluster, withVerifiedBase(cluster, scanPlan, progress), folder);
        return cluster.runStep("Resolving history", () -> resolution.resolve(purpose));
    }

    public HistoryScanPlan scanPlan() {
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

    /** Stores the whole ledger in a generation's folder, and verifies the files. */
    public WrittenLedger writeLedgerTo(RebuildGeneration generation) {
        return cluster.runStep("Writing the generation", () -> {
            long rows = taskResults.sum(task -> task.rowsWritten);
            if (carriedRows != null) {
                rows += carriedRows.count();
                resolved.append(carriedRows.coalesce(cluster.cores()));
            }
            Map<String, Long> checksums = new HashMap<>();
            if (carriedFiles != null) {
                var flagChanges = taskResults.all().stream().flatMap(task -> task.flagChanges.stream());
                for (CarriedOverLedgerFiles.CopyResult copy : carriedFiles.copyInto(resolved.folder(), flagChanges)) {
                    checksums.put(copy.name(), copy.summary().checksum());
                    rows += copy.summary().rows();
                }
            }
            resolved.folder().moveTo(generation.mutations());
            LedgerParquetFiles stored = new LedgerParquetFiles(cluster, generation.mutations());
            LedgerMetadata metadata =
                    new LedgerMetadata(LedgerMetadata.RULES, rows, firstJunk(), stored.verify(rows, checksums));
            return new WrittenLedger(new LedgerDataset(cluster, stored.read()), metadata, stored.countWinners());
        });
    }

    /** Returns the first junk line for each reason, including those that the base generation recorded. */
    private Map<String, String> firstJunk() {
        Map<String, String> first = new TreeMap<>();
        if (scanPlan.base() != null) {
            first.putAll(requireNonNull(scanPlan.base().manifest().ledger()).firstJunk());
        }
        historyReader.junk().firstByReason().forEach(first::putIfAbsent);
        return first;
    }

    /** Accounts for every line of history. The parameters after the first describe the generation's snapshots. */
    public RebuildGenerationCounts counts(
            WrittenLedger written, long countedEvents, @Nullable Long newestCountedEvent, Map<String, Long> snapshots) {
        LedgerParquetFiles.WinnerCounts winners = written.winners();
        RebuildGenerationCounts baseCounts =
                scanPlan.base() == null ? null : scanPlan.base().manifest().counts();
        Map<String, Long> junk = new TreeMap<>(baseCounts == null ? Map.of() : baseCounts.junk());
        historyReader.junk().byReason().forEach((reason, count) -> junk.merge(reason, count, Long::sum));
        long lines = historyReader.lines() + (baseCounts == null ? 0 : baseCounts.lines());
        long repeats = taskResults.sum(task -> task.repeats) + (baseCounts == null ? 0 : baseCounts.repeats());
        long valid = lines - junk.values().stream().mapToLong(Long::longValue).sum();
        return new RebuildGenerationCounts(
                lines,
                junk,
                repeats,
                valid - repeats - winners.total(),
                winners.deleted,
                winners.tied,
                winners.live(EntityType.EVENT),
                winners.live(EntityType.USER),
                winners.live(EntityType.ITEM),
                winners.live(EntityType.EVENT) - countedEvents,
                newestCountedEvent,
                snapshots);
    }

    /** Verifies the base generation, and falls back to reading all of history if the generation is damaged. */
    private static HistoryScanPlan withVerifiedBase(
            BatchSparkSession cluster, HistoryScanPlan scanPlan, ProgressListener progress) {
        IncrementalBaseGeneration base = scanPlan.base();
        if (base == null) {
            return scanPlan;
        }
        LedgerMetadata ledger = requireNonNull(base.manifest().ledger());
        try {
            cluster.runStep(
                    "Checking the generation",
                    () -> new LedgerParquetFiles(cluster, base.generation().mutations())
                            .verify(ledger.rows(), ledger.checksums()));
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
        IncrementalBaseGeneration base = scanPlan.base();
        if (base != null && purpose == Purpose.NEW_GENERATION) {
            carriedFiles = CarriedOverLedgerFiles.of(cluster, base.generation(), scanPlan.slices());
        } else if (base != null) {
            carriedRows = new LedgerParquetFiles(cluster, base.generation().mutations()).read();
        }
        if (scanPlan.slices().isEmpty()) {
            return this;
        }
        JavaRDD<SparkInternalRow> lines = historyReader
                .messages()
                .map(message -> LedgerRow.unresolved(message).toRow());
        Dataset<Row> rows = cluster.frameOf(lines, LedgerRow.SCHEMA)
                .withColumn(LedgerWinnerSelector.FILE, lit(null).cast(DataTypes.StringType))
                .withColumn(LedgerWinnerSelector.ROW, lit(null).cast(DataTypes.LongType));
        if (carriedFiles != null) {
            Column inNewLines = identityFilter(cluster, lines, scanPlan.bytes());
            rows = rows.union(carriedFiles.rowsToResolve(inNewLines));
            carriedRows = carriedFiles.rowsToRewrite(inNewLines).orElse(null);
        } else if (carriedRows != null) {
            Column inNewLines = identityFilter(cluster, lines, scanPlan.bytes());
            rows = rows.unionByName(carriedRows.where(inNewLines), /* allowMissingColumns= */ true);
            carriedRows = carriedRows.where(not(inNewLines));
        }
        resolved.append(
                LedgerWinnerSelector.select(cluster, rows, cluster.partitionsFor(scanPlan.bytes()), taskResults));
        long written = taskResults.sum(task -> task.rowsWritten);
        // A worker that cannot see the shared folder may have joined after the workers were checked. A read-only job
        // would not notice the missing rows later.
        if (!cluster.isLocal() && resolved.read().count() != written) {
            throw new OpenrecException("Some rows that the Spark workers wrote are missing from " + resolved.folder()
                    + ". " + WorkerFolderAccessCheck.ADVICE);
        }
        if (base == null && written == 0) {
            String example = firstJunk().values().stream()
                    .findFirst()
                    .map(junk -> " See " + junk)
                    .orElse("");
            throw new OpenrecException(
                    "The history at " + scanPlan.history().folder() + " has no valid message." + example);
        }
        return this;
    }

    /**
     * Returns a condition that holds for the identities of these lines. It is a Bloom filter, so it holds for a few
     * other identities too, which are harmlessly resolved again.
     */
    private static Column identityFilter(BatchSparkSession cluster, JavaRDD<SparkInternalRow> lines, long bytes) {

        JavaRDD<IdentityBloomFilter> filters = lines.mapPartitions(rows -> {
            IdentityBloomFilter filter = new IdentityBloomFilter(bytes);
            rows.forEachRemaining(row -> filter.add(row.getString(LedgerRow.IDENTITY_AT)));
            return List.of(filter).iterator();
        });
        Broadcast<IdentityBloomFilter> identities =
                cluster.context().broadcast(filters.treeReduce(IdentityBloomFilter::addAll));
        return udf((UDF1<String, Boolean>) id -> identities.value().mightContain(id), DataTypes.BooleanType)
                .apply(col(LedgerRow.IDENTITY));
    }
}
