package dev.openrec.rebuild.resolve;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.SparkInternalRow;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Finds each identity's winner in one partition, and sets the rows' {@code won} and {@code tied} flags. The input must
 * be sorted so that the rows of an identity are adjacent, and so are repeats of one mutation. Repeats are dropped. A
 * loser is kept only if it affects keys that the winner does not, since those keys need cleaning up, or if it undoes an
 * import.
 */
final class LedgerWinnerSelector extends PeekingIterator<SparkInternalRow> {
    /**
     * The columns {@code FILE} and {@code ROW} locate a row in a file that is copied from the base generation. Such a
     * row holds only its identity, version and flags. Both columns are null for any other row.
     */
    static final String FILE = "file";

    static final String ROW = "row";
    static final StructType INPUT =
            LedgerRow.SCHEMA.add(FILE, DataTypes.StringType).add(ROW, DataTypes.LongType);

    private static final int FILE_AT = INPUT.fieldIndex(FILE);
    private static final int ROW_AT = INPUT.fieldIndex(ROW);

    /** The counts and flag changes of one task. */
    static final class Result implements Serializable {
        long repeats;
        long rowsWritten;
        final List<FlagChange> flagChanges = new ArrayList<>();
    }

    /** A flag that must be inverted in a file that is copied from the base generation. */
    record FlagChange(String file, String column, int row) implements Serializable {}

    private final PeekingIterator<SparkInternalRow> rows;
    private final Consumer<Result> onEnd;
    private final Result result = new Result();
    private @Nullable SparkInternalRow bestSoFar;
    private boolean bestIsTied;

    LedgerWinnerSelector(Iterator<SparkInternalRow> sorted, Consumer<Result> onEnd) {
        this.rows = PeekingIterator.mapping(sorted, SparkInternalRow::copy);
        this.onEnd = onEnd;
    }

    /** Shuffles rows of the {@link #INPUT} schema by identity, and returns the ledger rows that must be written. */
    static Dataset<Row> select(
            BatchSparkSession cluster, Dataset<Row> rows, int partitions, TaskResultAccumulator<Result> results) {
        // Sort by a hash first: identities share long prefixes, and Spark sorts fastest when the first 8 bytes differ.
        JavaRDD<SparkInternalRow> sorted = BatchSparkSession.repartitionAndSort(
                rows,
                partitions,
                xxhash64(col(LedgerRow.IDENTITY)),
                col(LedgerRow.ENTITY_TYPE),
                col(LedgerRow.IDENTITY),
                col(LedgerRow.DIGEST),
                col(ROW).desc(),
                col(LedgerRow.TIED).desc());
        JavaRDD<SparkInternalRow> selected =
                sorted.mapPartitions(some -> new LedgerWinnerSelector(some, results::report));
        return cluster.frameOf(selected, INPUT).drop(FILE, ROW);
    }

    @Override
    protected @Nullable SparkInternalRow computeNext() {
        while (bestSoFar != null || rows.hasNext()) {
            SparkInternalRow decided = decideNextRow();
            if (decided != null) {
                result.rowsWritten++;
                return decided;
            }
        }
        onEnd.accept(result);
        return null;
    }

    /** Decides whether one row won or lost. Returns that row if it must be written, and null otherwise. */
    private @Nullable SparkInternalRow decideNextRow() {
        SparkInternalRow best = bestSoFar;
        if (best == null) {
            best = nextDistinct();
            bestIsTied = best.getBoolean(LedgerRow.TIED_AT);
        }
        if (!rows.hasNext() || !LedgerRow.haveSameIdentity(rows.peek(), best)) {
            bestSoFar = null;
            setFlag(best, LedgerRow.WON_AT, true);
            setFlag(best, LedgerRow.TIED_AT, bestIsTied);
            return isInCopiedFile(best) ? null : best;
        }
        SparkInternalRow loser = nextDistinct();
        if (LedgerRow.versionOf(loser).supersedes(LedgerRow.versionOf(best))) {
            SparkInternalRow superseded = best;
            best = loser;
            loser = superseded;
            bestIsTied = best.getBoolean(LedgerRow.TIED_AT);
        }
        bestSoFar = best;
        bestIsTied |= LedgerRow.versionOf(loser).tiesWith(LedgerRow.versionOf(best));
        boolean droppable = !isInCopiedFile(loser)
                && !isInCopiedFile(best)
                && !ImportUndoTombstones.isWithdrawal(LedgerRow.versionOf(loser))
                && LedgerRow.from(loser).affectsSameKeysAs(LedgerRow.from(best));
        setFlag(loser, LedgerRow.WON_AT, false);
        setFlag(loser, LedgerRow.TIED_AT, false);
        return droppable || isInCopiedFile(loser) ? null : loser;
    }

    private SparkInternalRow nextDistinct() {
        SparkInternalRow row = rows.next();
        while (rows.hasNext()
                && LedgerRow.haveSameIdentity(rows.peek(), row)
                && LedgerRow.versionOf(rows.peek()).equals(LedgerRow.versionOf(row))) {
            rows.next();
            result.repeats++;
        }
        return row;
    }

    private void setFlag(SparkInternalRow row, int column, boolean value) {
        if (isInCopiedFile(row) && row.getBoolean(column) != value) {
            String file = row.getString(FILE_AT).intern();
            result.flagChanges.add(
                    new FlagChange(file, INPUT.apply(column).name(), Math.toIntExact(row.getLong(ROW_AT))));
        }
        row.setBoolean(column, value);
    }

    private static boolean isInCopiedFile(SparkInternalRow row) {
        return !row.isNull(FILE_AT);
    }
}
