package dev.openrec.history.tables;

import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.sorted.SortedTable;
import java.io.Serializable;
import java.util.stream.Stream;

/**
 * The tables of one {@linkplain BucketHash range of hashes}.
 *
 * @param ledger see {@link LedgerTable}
 * @param events see {@link EntityEventTable}
 * @param state see {@link EntityStateTable}
 */
public record GenerationBucket(
        int number, SortedTable ledger, SortedTable events, SortedTable state, EntityStatistics statistics)
        implements Serializable {
    public static GenerationBucket empty(int number) {
        return new GenerationBucket(
                number, SortedTable.EMPTY, SortedTable.EMPTY, SortedTable.EMPTY, EntityStatistics.NONE);
    }

    public GenerationBucket withLedger(SortedTable changed) {
        return new GenerationBucket(number, changed, events, state, statistics);
    }

    public GenerationBucket withEvents(SortedTable changed) {
        return new GenerationBucket(number, ledger, changed, state, statistics);
    }

    public GenerationBucket withState(SortedTable changed, EntityStatistics described) {
        return new GenerationBucket(number, ledger, events, changed, described);
    }

    public Stream<SortedFile> files() {
        return Stream.of(ledger, events, state).flatMap(table -> table.files().stream());
    }
}
