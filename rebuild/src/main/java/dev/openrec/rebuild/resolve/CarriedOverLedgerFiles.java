package dev.openrec.rebuild.resolve;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.MutationParquetFile;
import dev.openrec.rebuild.spark.SparkCluster;
import java.io.IOException;
import java.io.Serializable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The mutations that a new generation takes over from the one before. The larger files are copied as they are, but for
 * the flags of the rows that new lines have overtaken. The others are written anew, together, so that files do not pile up.
 */
record CarriedOverLedgerFiles(LedgerParquetFiles table, List<FileLocation> copied, List<FileLocation> rewritten) {
    /** All that a version is judged by. */
    private static final Set<String> COLUMNS_READ = Set.of(
            LedgerRow.ENTITY_TYPE,
            LedgerRow.IDENTITY,
            LedgerRow.WON,
            LedgerRow.OCCURRED_AT,
            LedgerRow.DELETED,
            LedgerRow.KAFKA_TIMESTAMP,
            LedgerRow.KAFKA_OFFSET,
            LedgerRow.BUSINESS_TIME,
            LedgerRow.DIGEST,
            LedgerRow.TIED);

    private record CopyRequest(MutationParquetFile source, HashMap<String, BitSet> flips) implements Serializable {}

    private record CopyResult(FileLocation file, String name, MutationParquetFile.Summary proof)
            implements Serializable {}

    /** Without new lines, nothing is resolved. */
    static CarriedOverLedgerFiles of(SparkCluster cluster, Generation before, boolean newLines) throws IOException {
        LedgerParquetFiles table = new LedgerParquetFiles(cluster, before.mutations());
        List<FileLocation> largestFirst = table.largestFirst();
        int copied = newLines ? Math.min(largestFirst.size(), 2 * cluster.partitions()) : largestFirst.size();
        return new CarriedOverLedgerFiles(
                table, largestFirst.subList(0, copied), largestFirst.subList(copied, largestFirst.size()));
    }

    /** What the {@link LedgerWinnerSelector} must see. */
    Dataset<Row> rowsToResolve(Column touched) {
        Stream<Column> columns = Stream.of(LedgerRow.SCHEMA.fields())
                .map(field -> COLUMNS_READ.contains(field.name())
                        ? col(field.name())
                        : lit(null).cast(field.dataType()).as(field.name()));
        Stream<Column> place = Stream.of(
                LedgerParquetFiles.FILE_NAME.as(LedgerWinnerSelector.FILE),
                col("_metadata.row_index").as(LedgerWinnerSelector.ROW));
        Dataset<Row> staying = table.read(copied)
                .where(touched)
                .select(Stream.concat(columns, place).toArray(Column[]::new));
        return rewritten.isEmpty()
                ? staying
                : staying.unionByName(table.read(rewritten).where(touched), true);
    }

    /** The rows to write anew as they are. */
    Optional<Dataset<Row>> rowsToRewrite(Column touched) {
        return rewritten.isEmpty()
                ? Optional.empty()
                : Optional.of(table.read(rewritten).where(not(touched)));
    }

    /** Returns what it has put in the folder, by name. Tasks write beside it, since Spark may run one twice. */
    Map<String, MutationParquetFile.Summary> copyInto(
            FileLocation folder, Stream<LedgerWinnerSelector.FlagChange> flips) throws IOException {
        Map<String, CopyRequest> copies = new LinkedHashMap<>();
        copied.forEach(
                file -> copies.put(file.name(), new CopyRequest(new MutationParquetFile(file), new HashMap<>())));
        flips.forEach(flip -> requireNonNull(copies.get(flip.file()))
                .flips()
                .computeIfAbsent(flip.column(), absent -> new BitSet())
                .set(flip.row()));
        FileLocation attempts = folder.parent().resolve("copies");
        List<CopyResult> done = table.cluster()
                .context()
                .parallelize(List.copyOf(copies.values()), copies.size())
                .map(copy -> {
                    FileLocation file = attempts.resolve(UUID.randomUUID().toString());
                    return new CopyResult(
                            file, copy.source().location().name(), copy.source().copyTo(file, copy.flips()));
                })
                .collect();
        for (CopyResult copy : done) {
            copy.file().moveTo(folder.resolve(copy.name()));
        }
        return done.stream().collect(Collectors.toMap(CopyResult::name, CopyResult::proof));
    }
}
