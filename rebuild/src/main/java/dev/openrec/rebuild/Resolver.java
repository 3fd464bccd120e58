package dev.openrec.rebuild;

import dev.openrec.core.message.Version;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Picks each identity's winner from rows sorted so that an identity's, and among those its repeats, are together. */
final class Resolver extends Cursor<Row> {
    /** Counts the rows of one task. */
    static final class Result implements Serializable {
        long repeats;
        long rowsWritten;
    }

    private final Cursor<LedgerRow> rows;
    private final TaskResults<Result> results;
    private final Result result = new Result();
    private @Nullable LedgerRow best;

    Resolver(Iterator<Row> sorted, TaskResults<Result> results) {
        this.rows = Cursor.mapping(sorted, LedgerRow::fromRow);
        this.results = results;
    }

    @Override
    protected @Nullable Row advance() {
        if (best == null && !rows.hasNext()) {
            results.report(result);
            return null;
        }
        LedgerRow leader = best != null ? best : nextDistinct();
        while (rows.hasNext() && rows.peek().hasIdentityOf(leader)) {
            LedgerRow loser = nextDistinct();
            if (loser.mutation().version().supersedes(leader.mutation().version())) {
                LedgerRow overtaken = leader;
                leader = loser;
                loser = overtaken;
            }
            leader = leader.as(
                    false,
                    leader.tied()
                            || loser.mutation()
                                    .version()
                                    .tiesWith(leader.mutation().version()));
            if (!loser.namesTheSameAs(leader)) {
                best = leader;
                return written(loser.as(false, false));
            }
        }
        best = null;
        return written(leader.as(true, leader.tied()));
    }

    private LedgerRow nextDistinct() {
        LedgerRow row = rows.next();
        Version version = row.mutation().version();
        while (rows.nextIf(next ->
                        next.hasIdentityOf(row) && next.mutation().version().equals(version))
                != null) {
            result.repeats++;
        }
        return row;
    }

    private Row written(LedgerRow row) {
        result.rowsWritten++;
        return row.toRow();
    }
}
