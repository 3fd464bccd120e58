package dev.openrec.rebuild;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Version;
import java.io.Serializable;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/** Picks each identity's winner from rows sorted so that an identity's, and among those its repeats, are together. */
final class Resolver extends Cursor<Row> {
    /** Counts the rows of one task. */
    static final class Result implements Serializable {
        final Map<EntityType, Long> live = new EnumMap<>(EntityType.class);
        long repeats;
        long superseded;
        long deleted;
        long tied;
        long rowsWritten;
        long bytesWritten;
        long newestEvent = -1;
    }

    private final Cursor<LedgerRow> rows;
    private final TaskResults<Result> results;
    private final Result result = new Result();
    private @Nullable LedgerRow best;
    private boolean bestIsTied;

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
            Version challenger = loser.mutation().version();
            boolean overtakes = challenger.supersedes(leader.mutation().version());
            bestIsTied = challenger.tiesWith(leader.mutation().version()) || (bestIsTied && !overtakes);
            if (overtakes) {
                LedgerRow overtaken = leader;
                leader = loser;
                loser = overtaken;
            }
            result.superseded++;
            if (!loser.namesTheSameAs(leader)) {
                best = leader;
                return written(loser);
            }
        }
        result.tied += bestIsTied ? 1 : 0;
        bestIsTied = false;
        best = null;
        countWinner(leader.mutation());
        return written(leader.asWinner());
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

    private void countWinner(Mutation winner) {
        boolean deleted = winner.version().deleted();
        result.live.merge(winner.type(), deleted ? 0L : 1L, Long::sum);
        if (deleted) {
            result.deleted++;
        } else if (winner instanceof Mutation.OfEvent of) {
            result.newestEvent = Math.max(result.newestEvent, of.event().time());
        }
    }

    private Row written(LedgerRow row) {
        result.rowsWritten++;
        result.bytesWritten += row.message().length;
        return row.toRow();
    }
}
