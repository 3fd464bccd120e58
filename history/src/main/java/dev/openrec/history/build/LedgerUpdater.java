package dev.openrec.history.build;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.store.EventDelta;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableEditor;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Resolves new mutations against one bucket's ledger. It reads and writes only the identities that they name, and
 * reports each resulting change to an event.
 */
final class LedgerUpdater {
    private final SortedTableEditor ledger;
    private final EventChanges eventChanges;
    private final LedgerTally tally = new LedgerTally();

    /** Receives {@link EventDelta#ADD} or {@link EventDelta#RETRACT} for a live event, and {@link EventDelta#NONE} for a loser or a tombstone. */
    interface EventChanges {
        void accept(LedgerRecord event, EventDelta delta) throws IOException;
    }

    LedgerUpdater(SortedTableEditor ledger, EventChanges eventChanges) {
        this.ledger = ledger;
        this.eventChanges = eventChanges;
    }

    /** Applies a {@link HistoryParseTask}'s entries, which must be sorted. */
    void apply(PeekingIterator<SortedEntry> mutations) throws IOException {
        while (mutations.hasNext()) {
            byte[] key = mutations.peek().key();
            LedgerTable.LedgerIdentity identity = LedgerTable.LedgerIdentity.in(key);
            byte[] storedBytes = ledger.unchanged().get(key);
            LedgerRecord stored = storedBytes == null ? null : identity.read(storedBytes);
            byte[] firstBytes = mutations.next().presentValue();
            LedgerRecord first = identity.read(firstBytes);
            LedgerRecord winner = stored == null ? first : resolve(stored, first);
            while (mutations.hasNext() && Arrays.equals(mutations.peek().key(), key)) {
                winner = resolve(winner, identity.read(mutations.next().presentValue()));
            }
            ledger.putOnce(key, winner.equals(first) ? firstBytes : winner.toBytes());
            replaceWinner(stored, winner);
        }
    }

    /** Returns how the applied mutations change the ledger's counts. */
    LedgerCounts counts() {
        return tally.toCounts();
    }

    /** Returns the winner of the two, and stores the loser. */
    private LedgerRecord resolve(LedgerRecord winner, LedgerRecord incoming) throws IOException {
        if (incoming.version().equals(winner.version())) {
            tally.addRepeat();
            return winner.withOneMoreCopy();
        }
        boolean tie = incoming.version().tiesWith(winner.version());
        if (incoming.version().supersedes(winner.version())) {
            storeNewLoser(winner.withTie(false));
            return incoming.withTie(tie);
        }
        Mutation loser = incoming.mutation();
        byte[] key = LedgerTable.loserKey(loser);
        byte[] earlier = ledger.get(key);
        if (earlier == null) {
            storeNewLoser(incoming);
        } else {
            tally.addRepeat();
            ledger.put(
                    key,
                    LedgerRecord.read(earlier, loser.type(), loser.identity())
                            .withOneMoreCopy()
                            .toBytes());
        }
        return winner.withTie(winner.tied() || tie);
    }

    private void storeNewLoser(LedgerRecord loser) throws IOException {
        byte[] record = loser.toBytes();
        LedgerTable.keysOfLoser(loser.mutation()).forEach(key -> ledger.put(key, record));
        if (loser.mutation().type() == EntityType.EVENT) {
            eventChanges.accept(loser, EventDelta.NONE);
        }
    }

    private void replaceWinner(@Nullable LedgerRecord stored, LedgerRecord winner) throws IOException {
        if (stored != null) {
            tally.addWinner(stored, -1);
        }
        tally.addWinner(winner, 1);
        if (winner.mutation().type() != EntityType.EVENT
                || (stored != null && stored.version().equals(winner.version()))) {
            return;
        }
        if (stored != null && !stored.version().deleted()) {
            eventChanges.accept(stored, EventDelta.RETRACT);
        }
        eventChanges.accept(winner, winner.version().deleted() ? EventDelta.NONE : EventDelta.ADD);
    }
}
