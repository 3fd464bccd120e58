package dev.openrec.stream.seed;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.HBaseOutput;
import dev.openrec.stream.state.WinnerProvenance;
import java.io.Serializable;

/**
 * One bucket of a {@link StateSeed}, which any process can read. It converts a generation's ledger to what a stream
 * stores. The entity state needs no conversion.
 *
 * @param root the data folder
 * @param countedUpTo the entity state counts the live events up to this epoch second
 */
public record StateSeedBucket(FileLocation root, GenerationBucket bucket, long countedUpTo) implements Serializable {
    public GenerationBucketReader open() {
        return new GenerationBucketReader(root, bucket);
    }

    /**
     * Returns each event's winner, tombstones included, in the order of the identities' UTF-8 bytes. An engine must set
     * a timer for each entry that is waiting, even if its time has come since the seed was made.
     */
    public PeekingIterator<EventLedgerEntry> events(GenerationBucketReader opened, HBaseOutput hbase) {
        return PeekingIterator.mapping(opened.ledger().eventWinners(), record -> entryOf(record, hbase));
    }

    /**
     * Returns the messages that give the same profile entries as all of history does: for each identity, the losers
     * that affect a served key, and the winner.
     */
    public PeekingIterator<Message> profiles(GenerationBucketReader opened, EntityType type) {
        return PeekingIterator.flatMapping(
                opened.ledger().profiles(type), group -> PeekingIterator.mapping(group, LedgerRecord::profileMessage));
    }

    private EventLedgerEntry entryOf(LedgerRecord record, HBaseOutput hbase) {
        Mutation.OfEvent winner = (Mutation.OfEvent) record.mutation();
        WinnerProvenance provenance = new WinnerProvenance(
                WinnerProvenance.Source.HISTORY, hbase == HBaseOutput.ENABLED ? record.rowKey() : null);
        return winner.version().deleted() || winner.event().time() <= countedUpTo
                ? EventLedgerEntry.counted(winner, provenance)
                : EventLedgerEntry.notYetDue(winner, provenance);
    }
}
