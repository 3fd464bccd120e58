package dev.openrec.history.build;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.store.EventDelta;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * Removes mutations from one bucket's ledger, as if history had never had them. If an identity loses its winner, the best
 * remaining version wins. For an event, the caller must have ensured that this is a tombstone.
 */
final class LedgerRemover {
    private final SortedTableEditor editor;
    private final LedgerTable ledger;
    private final LedgerUpdater.EventChanges removals;
    private final LedgerTally tally = new LedgerTally();
    private final Map<String, LedgerRecord> nextWinners = new HashMap<>();
    private final BitSet sources = new BitSet();

    /** {@code removals} receives {@link EventDelta#RETRACT} for a live event, and {@link EventDelta#NONE} for any other. */
    LedgerRemover(SortedTableEditor editor, LedgerUpdater.EventChanges removals) {
        this.editor = editor;
        this.ledger = new LedgerTable(editor.unchanged());
        this.removals = removals;
    }

    void remove(Predicate<Mutation> removes, LongPredicate mayRemoveEventAt) throws IOException {
        for (EntityType type : EntityType.ALL) {
            nextWinners.clear();
            for (Iterator<List<LedgerRecord>> all = ledger.losersByIdentity(type); all.hasNext(); ) {
                removeLosers(all.next(), removes);
            }
            Iterator<LedgerRecord> winners = type == EntityType.EVENT
                    ? ledger.eventWinners(mayRemoveEventAt)
                    : PeekingIterator.mapping(ledger.profiles(type), PeekingIterator::next);
            while (winners.hasNext()) {
                LedgerRecord winner = winners.next();
                if (removes.test(winner.mutation())) {
                    removeWinner(winner);
                }
            }
        }
    }

    /** Returns how the removal changes the ledger's counts. */
    LedgerCounts counts() {
        return tally.toCounts();
    }

    /** Returns the numbers of the files that the removed mutations were first read from. */
    BitSet sources() {
        return sources;
    }

    private void removeLosers(List<LedgerRecord> losers, Predicate<Mutation> removes) throws IOException {
        Mutation any = losers.get(0).mutation();
        List<LedgerRecord> kept = new ArrayList<>();
        for (LedgerRecord loser : losers) {
            if (removes.test(loser.mutation())) {
                LedgerTable.keysOfLoser(loser.mutation()).forEach(editor::remove);
                forget(loser, EventDelta.NONE);
            } else {
                kept.add(loser);
            }
        }
        if (!kept.isEmpty()
                && removes.test(requireNonNull(ledger.winner(any.type(), any.identity()))
                        .mutation())) {
            LedgerRecord next = Collections.max(kept, Comparator.comparing(LedgerRecord::version));
            kept.remove(next);
            LedgerTable.keysOfLoser(next.mutation()).forEach(editor::remove);
            nextWinners.put(any.identity(), next);
        }
        if (kept.size() < losers.size() && any.type() != EntityType.EVENT) {
            // The versions of a profile that name one scene share a key beside the winner.
            kept.forEach(loser ->
                    LedgerTable.keysOfLoser(loser.mutation()).forEach(key -> editor.put(key, loser.toBytes())));
        }
    }

    private void removeWinner(LedgerRecord winner) throws IOException {
        byte[] key = LedgerTable.winnerKey(
                winner.mutation().type(), winner.mutation().identity());
        tally.addWinner(winner, -1);
        forget(winner, winner.version().deleted() ? EventDelta.NONE : EventDelta.RETRACT);
        LedgerRecord next = nextWinners.get(winner.mutation().identity());
        if (next == null) {
            editor.remove(key);
        } else {
            editor.put(key, next.toBytes());
            // An event's next winner is live only in a dry run, which has left out the tombstone that will replace it.
            if (next.version().deleted() || next.mutation().type() != EntityType.EVENT) {
                tally.addWinner(next, 1);
            }
        }
    }

    private void forget(LedgerRecord record, EventDelta delta) throws IOException {
        tally.removeLinesOf(record);
        sources.set(Math.toIntExact(record.position().source()));
        if (record.mutation().type() == EntityType.EVENT) {
            removals.accept(record, delta);
        }
    }
}
