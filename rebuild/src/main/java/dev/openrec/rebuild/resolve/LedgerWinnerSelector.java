package dev.openrec.rebuild.resolve;

import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkRow;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Picks each identity's winner from rows sorted so that an identity's, and among those its repeats, are together. */
final class LedgerWinnerSelector extends PeekingIterator<SparkRow> {
    /**
     * Where a row is, if it stays in a file of the generation before. Only its identity, version and flags are read then.
     * Both columns are null for any other row.
     */
    static final String FILE = "file";

    static final String ROW = "row";
    static final StructType INPUT =
            LedgerRow.SCHEMA.add(FILE, DataTypes.StringType).add(ROW, DataTypes.LongType);

    private static final int FILE_AT = INPUT.fieldIndex(FILE);
    private static final int ROW_AT = INPUT.fieldIndex(ROW);

    /** What one task has done. */
    static final class Result implements Serializable {
        long repeats;
        long rowsWritten;
        final List<FlagChange> flagChanges = new ArrayList<>();
    }

    /** A flag of a row that stays in its file has to change. */
    record FlagChange(String file, String column, int row) implements Serializable {}

    private final PeekingIterator<SparkRow> rows;
    private final TaskResultAccumulator<Result> results;
    private final Result result = new Result();
    private @Nullable SparkRow leader;
    private boolean leaderIsTied;

    LedgerWinnerSelector(Iterator<SparkRow> sorted, TaskResultAccumulator<Result> results) {
        this.rows = PeekingIterator.mapping(sorted, SparkRow::copy);
        this.results = results;
    }

    @Override
    protected @Nullable SparkRow computeNext() {
        while (leader != null || rows.hasNext()) {
            SparkRow decided = decideOne();
            if (decided != null) {
                result.rowsWritten++;
                return decided;
            }
        }
        results.report(result);
        return null;
    }

    /** Returns the row if it has to be written. */
    private @Nullable SparkRow decideOne() {
        SparkRow best = leader;
        if (best == null) {
            best = nextDistinct();
            leaderIsTied = best.getBoolean(LedgerRow.TIED_AT);
        }
        if (!rows.hasNext() || !LedgerRow.haveSameIdentity(rows.peek(), best)) {
            leader = null;
            return flagged(best, true, leaderIsTied);
        }
        SparkRow loser = nextDistinct();
        if (LedgerRow.versionOf(loser).supersedes(LedgerRow.versionOf(best))) {
            SparkRow overtaken = best;
            best = loser;
            loser = overtaken;
            leaderIsTied = best.getBoolean(LedgerRow.TIED_AT);
        }
        leader = best;
        leaderIsTied |= LedgerRow.versionOf(loser).tiesWith(LedgerRow.versionOf(best));
        boolean forgotten = !isInCopiedFile(loser)
                && !isInCopiedFile(best)
                && !ImportUndoTombstones.isWithdrawal(LedgerRow.versionOf(loser))
                && LedgerRow.from(loser).affectsSameKeysAs(LedgerRow.from(best));
        return forgotten ? null : flagged(loser, false, false);
    }

    private SparkRow nextDistinct() {
        SparkRow row = rows.next();
        while (rows.hasNext()
                && LedgerRow.haveSameIdentity(rows.peek(), row)
                && LedgerRow.versionOf(rows.peek()).equals(LedgerRow.versionOf(row))) {
            rows.next();
            result.repeats++;
        }
        return row;
    }

    private @Nullable SparkRow flagged(SparkRow row, boolean won, boolean tied) {
        flag(row, LedgerRow.WON_AT, won);
        flag(row, LedgerRow.TIED_AT, tied);
        return isInCopiedFile(row) ? null : row;
    }

    private void flag(SparkRow row, int column, boolean value) {
        if (isInCopiedFile(row) && row.getBoolean(column) != value) {
            result.flagChanges.add(new FlagChange(
                    row.getString(FILE_AT).intern(), INPUT.apply(column).name(), Math.toIntExact(row.getLong(ROW_AT))));
        }
        row.setBoolean(column, value);
    }

    private static boolean isInCopiedFile(SparkRow row) {
        return !row.isNull(FILE_AT);
    }
}
