package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.history.tables.OwnerSelection;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A user's or item's winning mutation, with what is needed to clean up after the mutations that lost. An item that has
 * been in very many scenes comes in several parts, so that its scenes need not fit in memory.
 *
 * @param formerScenes the scenes that the item's mutations name, except the scene that the item is in
 * @param withdrawn see {@link ImportUndoTombstones#withdrawnOccurredAt}
 */
public record ResolvedProfile(
        LedgerRecord record, Set<String> formerScenes, List<Long> withdrawn, boolean isFirstPart) {
    private static final int MAX_SCENES_IN_A_PART = 1000;

    /** Returns the profiles of one type in a bucket's ledger. */
    public static PeekingIterator<ResolvedProfile> allIn(LedgerTable ledger, EntityType type) {
        return allIn(ledger, type, OwnerSelection.all());
    }

    static PeekingIterator<ResolvedProfile> allIn(LedgerTable ledger, EntityType type, OwnerSelection owners) {
        return PeekingIterator.flatMapping(ledger.profiles(type, owners), ResolvedProfile::partsOf);
    }

    /** Takes the records of one profile, the winner first. */
    static Iterator<ResolvedProfile> partsOf(PeekingIterator<LedgerRecord> records) {
        LedgerRecord winner = records.peek();
        return PeekingIterator.generate(() -> records.hasNext() ? nextPart(winner, records) : null);
    }

    /** Parses the winning message. */
    public Message winner() {
        return record.profileMessage();
    }

    public RedisWrite toWrite() {
        return RedisWrite.OfProfile.of(winner(), formerScenes).withdrawing(withdrawn);
    }

    public Mutation.OfProfile mutation() {
        return record.profile();
    }

    private static ResolvedProfile nextPart(LedgerRecord winner, PeekingIterator<LedgerRecord> records) {
        boolean isFirstPart = records.peek().equals(winner);
        Set<String> scenes = new HashSet<>();
        List<Long> withdrawn = List.of();
        while (records.hasNext() && scenes.size() < MAX_SCENES_IN_A_PART) {
            LedgerRecord next = records.next();
            Stream.ofNullable(next.profile().scene()).forEach(scenes::add);
            if (ImportUndoTombstones.isWithdrawal(next.version())) {
                withdrawn = ImportUndoTombstones.union(
                        withdrawn, ImportUndoTombstones.withdrawnOccurredAt(next.profileMessage()));
            }
        }
        scenes.remove(NewItemsRule.sceneOf(winner.profile()));
        return new ResolvedProfile(winner, scenes, withdrawn, isFirstPart);
    }
}
