package dev.openrec.rebuild.resolve;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.generation.LedgerFileVerifierAndCopier;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.rebuild.spark.BatchSparkSession;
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
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The ledger files that a new generation takes over from its base generation. The larger files are copied unchanged,
 * except for the flags of rows that new history lines affect. The smaller files are merged and rewritten, so that small
 * files do not pile up.
 */
record CarriedOverLedgerFiles(LedgerParquetFiles table, List<FileLocation> copied, List<FileLocation> rewritten) {
    /** The large columns, which are not needed to choose a winner. */
    private static final Set<String> PAYLOAD_COLUMNS =
            Set.of(LedgerRow.EVENT, LedgerRow.SCENE, LedgerRow.PUB_TIME, LedgerRow.MESSAGE);

    private record CopyRequest(LedgerFileVerifierAndCopier source, HashMap<String, BitSet> flips)
            implements Serializable {
        CopyResult copyTo(FileLocation file) throws IOException {
            return new CopyResult(file, source.location().name(), source.copyTo(file, flips));
        }
    }

    record CopyResult(FileLocation file, String name, LedgerFileVerifierAndCopier.Summary summary)
            implements Serializable {}

    /** If history has no new lines, every file is copied. */
    static CarriedOverLedgerFiles of(
            BatchSparkSession cluster, RebuildGeneration base, List<HistoryFileSlice> newSlices) throws IOException {
        LedgerParquetFiles table = new LedgerParquetFiles(cluster, base.mutations());
        List<FileLocation> files = table.largestFirst();
        int copied = newSlices.isEmpty() ? files.size() : Math.min(files.size(), 2 * cluster.partitions());
        return new CarriedOverLedgerFiles(table, files.subList(0, copied), files.subList(copied, files.size()));
    }

    /** Returns the rows that must be resolved again, in the input schema of {@link LedgerWinnerSelector}. */
    Dataset<Row> rowsToResolve(Column inNewLines) {
        Stream<Column> columns = Stream.of(LedgerRow.SCHEMA.fields())
                .map(field -> PAYLOAD_COLUMNS.contains(field.name())
                        ? lit(null).cast(field.dataType()).as(field.name())
                        : col(field.name()));
        Stream<Column> position = Stream.of(
                LedgerParquetFiles.FILE_NAME.as(LedgerWinnerSelector.FILE),
                col("_metadata.row_index").as(LedgerWinnerSelector.ROW));
        Dataset<Row> inCopiedFiles = table.read(copied)
                .where(inNewLines)
                .select(Stream.concat(columns, position).toArray(Column[]::new));
        return rewritten.isEmpty()
                ? inCopiedFiles
                : inCopiedFiles.unionByName(table.read(rewritten).where(inNewLines), /* allowMissingColumns= */ true);
    }

    /** Returns the rows of the smaller files that need not be resolved again. */
    Optional<Dataset<Row>> rowsToRewrite(Column inNewLines) {
        return rewritten.isEmpty()
                ? Optional.empty()
                : Optional.of(table.read(rewritten).where(not(inNewLines)));
    }

    /** Copies the larger files into the folder. Tasks write to another folder first, since Spark may run one twice. */
    List<CopyResult> copyInto(FileLocation folder, Stream<LedgerWinnerSelector.FlagChange> flips) throws IOException {
        Map<String, CopyRequest> copies = new LinkedHashMap<>();
        copied.forEach(file ->
                copies.put(file.name(), new CopyRequest(new LedgerFileVerifierAndCopier(file), new HashMap<>())));
        flips.forEach(change -> requireNonNull(copies.get(change.file()))
                .flips()
                .computeIfAbsent(change.column(), absent -> new BitSet())
                .set(change.row()));
        FileLocation attempts = folder.parent().resolve("copies");
        List<CopyResult> done = table.cluster()
                .context()
                .parallelize(List.copyOf(copies.values()), copies.size())
                .map(copy -> copy.copyTo(attempts.resolve(UUID.randomUUID().toString())))
                .collect();
        for (CopyResult copy : done) {
            copy.file().moveTo(folder.resolve(copy.name()));
        }
        return done;
    }
}
