package dev.openrec.rebuild;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.udf;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.generation.Counts;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Head;
import dev.openrec.stores.generation.Manifest;
import dev.openrec.stores.generation.MutationFile;
import dev.openrec.stores.history.IdentitySieve;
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
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The first pass: reads history and resolves each identity once. With a generation to start from, only the identities
 * that new lines name are resolved again; the rest of its rows are carried over, without a shuffle: in place for a check, and as an {@link Inheritance} for a new generation.
 */
final class Resolution {

    private final Cluster cluster;
    private final Reading reading;
    private final LedgerFiles resolved;
    private final ParsedHistory parsed;
    private final TaskResults<Resolver.Result> resolvers;
    private @Nullable Dataset<Row> carried;
    private @Nullable Inheritance inheritance;

    /** Whether the result is to be read as a {@link #ledger}, or {@linkplain #settleIn settled}. */
    enum Purpose {
        CHECK,
        NEW_GENERATION
    }

    record Settled(LedgerFiles.Census census, Map<String, Long> checksums) {}

    private Resolution(Cluster cluster, Reading reading, Location folder) {
        this.cluster = cluster;
        this.reading = reading;
        this.resolved = new LedgerFiles(cluster, folder);
        this.parsed = new ParsedHistory(cluster, reading.slices());
        this.resolvers = new TaskResults<>(cluster);
    }

    /** What has to be resolved is written to {@code folder}. */
    static Resolution run(Cluster cluster, Reading reading, Purpose purpose, Location folder, Progress progress) {
        Resolution resolution = new Resolution(cluster, withSoundHead(cluster, reading, progress), folder);
        return cluster.step("Resolving history", () -> resolution.resolve(purpose));
    }

    Reading reading() {
        return reading;
    }

    Ledger ledger() {
        if (carried == null) {
            return new Ledger(cluster, resolved.read());
        }
        return new Ledger(
                cluster, reading.slices().isEmpty() ? carried : resolved.read().union(carried));
    }

    /** Makes the whole ledger one table in a generation's folder, and reads it back. */
    Settled settleIn(Generation generation) {
        return cluster.step("Writing the generation", () -> {
            long rows = resolvers.sum(task -> task.rowsWritten);
            if (carried != null) {
                rows += carried.count();
                resolved.append(carried.coalesce(cluster.cores()));
            }
            Map<String, Long> checksums = new HashMap<>();
            if (inheritance != null) {
                Map<String, MutationFile.Proof> copies = inheritance.copyInto(
                        resolved.folder(), resolvers.all().stream().flatMap(task -> task.flips.stream()));
                copies.forEach((name, copy) -> checksums.put(name, copy.checksum()));
                rows += copies.values().stream()
                        .mapToLong(MutationFile.Proof::rows)
                        .sum();
            }
            resolved.folder().moveTo(generation.mutations());
            LedgerFiles settled = new LedgerFiles(cluster, generation.mutations());
            Map<String, Long> proven = settled.readBack(rows, checksums);
            return new Settled(settled.census(), proven);
        });
    }

    /** One place and cause for each reason. */
    Map<String, String> firstJunk() {
        Map<String, String> first = new TreeMap<>();
        if (reading.head() != null) {
            first.putAll(requireNonNull(reading.head().manifest().ledger()).firstJunk());
        }
        parsed.firstJunk().forEach(first::putIfAbsent);
        return first;
    }

    Counts counts(LedgerFiles.Census census, Folding.Result folded) {
        Counts before =
                reading.head() == null ? null : reading.head().manifest().counts();
        Map<String, Long> junk = new TreeMap<>(before == null ? Map.of() : before.junk());
        parsed.junk().forEach((reason, count) -> junk.merge(reason, count, Long::sum));
        long lines = parsed.lines() + (before == null ? 0 : before.lines());
        long repeats = resolvers.sum(task -> task.repeats) + (before == null ? 0 : before.repeats());
        long valid = lines - junk.values().stream().mapToLong(Long::longValue).sum();
        return new Counts(
                lines,
                junk,
                repeats,
                valid - repeats - census.winners(),
                census.deleted,
                census.tied,
                census.live(EntityType.EVENT),
                census.live(EntityType.USER),
                census.live(EntityType.ITEM),
                census.live(EntityType.EVENT) - folded.countedEvents(),
                folded.newestCountedEvent(),
                folded.snapshots());
    }

    /** History can give all that a generation has, so a damaged one costs only time. */
    private static Reading withSoundHead(Cluster cluster, Reading reading, Progress progress) {
        Head head = reading.head();
        if (head == null) {
            return reading;
        }
        Manifest.Ledger ledger = requireNonNull(head.manifest().ledger());
        try {
            cluster.step(
                    "Checking the generation",
                    () -> new LedgerFiles(cluster, head.generation().mutations())
                            .readBack(ledger.rows(), requireNonNullElse(ledger.checksums(), Map.of())));
            return reading;
        } catch (OpenrecException e) {
            if (cluster.isStopped()) {
                throw e;
            }
            progress.note(e.getMessage() + " Reading all of history instead.");
            return Reading.all(
                    reading.history(), "generation " + head.generation().id() + " is damaged");
        }
    }

    private Resolution resolve(Purpose purpose) throws IOException {
        Head head = reading.head();
        if (head != null && purpose == Purpose.NEW_GENERATION) {
            inheritance =
                    Inheritance.of(cluster, head.generation(), !reading.slices().isEmpty());
        } else if (head != null) {
            carried = new LedgerFiles(cluster, head.generation().mutations()).read();
        }
        if (reading.slices().isEmpty()) {
            return this;
        }
        JavaRDD<InternalRow> lines = parsed.messages()
                .map(message -> new LedgerRow(message.mutation(), false, false, message.line()).toRow());
        Dataset<Row> rows = cluster.frameOf(lines, LedgerRow.SCHEMA)
                .withColumn(Resolver.FILE, lit(null).cast(DataTypes.StringType))
                .withColumn(Resolver.ROW, lit(null).cast(DataTypes.LongType));
        if (inheritance != null) {
            Column touched = isAmong(cluster, lines, reading.bytes());
            rows = rows.union(inheritance.rowsFor(touched));
            carried = inheritance.rowsBeside(touched).orElse(null);
        } else if (carried != null) {
            Column touched = isAmong(cluster, lines, reading.bytes());
            rows = rows.unionByName(carried.where(touched), true);
            carried = carried.where(not(touched));
        }
        resolved.append(winners(cluster, rows, cluster.partitionsFor(reading.bytes()), resolvers));
        long written = resolvers.sum(task -> task.rowsWritten);
        // A worker may have joined since the folders were checked, and a check reads nothing back later.
        if (!cluster.isLocal() && resolved.read().count() != written) {
            throw new OpenrecException("Not all that the Spark workers wrote has reached " + resolved.folder() + ". "
                    + SharedFolders.ADVICE);
        }
        if (head == null && written == 0) {
            throw new OpenrecException("The history at " + reading.history().folder() + " has no valid message."
                    + firstJunk().values().stream()
                            .findFirst()
                            .map(junk -> " See " + junk)
                            .orElse(""));
        }
        return this;
    }

    /** True for the identities of these lines, and for a few others, which are then resolved again to no effect. */
    private static Column isAmong(Cluster cluster, JavaRDD<InternalRow> lines, long bytes) {

        Broadcast<IdentitySieve> sieve = cluster.context()
                .broadcast(lines.mapPartitions(rows -> {
                            IdentitySieve some = new IdentitySieve(bytes);
                            rows.forEachRemaining(row -> some.add(row.getString(LedgerRow.IDENTITY_AT)));
                            return List.of(some).iterator();
                        })
                        .treeReduce(IdentitySieve::addAll));
        return udf((UDF1<String, Boolean>) id -> sieve.value().mayHave(id), DataTypes.BooleanType)
                .apply(col(LedgerRow.IDENTITY));
    }

    private static Dataset<Row> winners(
            Cluster cluster, Dataset<Row> rows, int partitions, TaskResults<Resolver.Result> results) {
        // Identities share long prefixes, and Spark sorts fastest when the first eight bytes differ.
        Dataset<Row> sorted = Cluster.grouped(
                rows,
                partitions,
                xxhash64(col(LedgerRow.IDENTITY)),
                col(LedgerRow.ENTITY_TYPE),
                col(LedgerRow.IDENTITY),
                col(LedgerRow.DIGEST),
                col(Resolver.ROW).desc(),
                col(LedgerRow.TIED).desc());
        return cluster.frameOf(
                        Cluster.rowsOf(sorted).mapPartitions(some -> new Resolver(some, results)), Resolver.INPUT)
                .drop(Resolver.FILE, Resolver.ROW);
    }
}
