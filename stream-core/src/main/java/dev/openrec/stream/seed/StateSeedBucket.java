package dev.openrec.stream.seed;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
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
    /** An {@link EventLedgerEntry} in its stored form. */
    public record EventRecord(String identity, byte[] record, boolean waiting) {}

    public GenerationBucketReader open() {
        return new GenerationBucketReader(root, bucket);
    }

    /**
     * Returns each event's winner, tombstones included, in the order of the identities' UTF-8 bytes. An engine must set
     * a timer for each entry that is waiting, even if its time has come since the seed was made.
     */
    public PeekingIterator<EventLedgerEntry> events(GenerationBucketReader opened, HBaseOutput hbase) {
        return PeekingIterator.mapping(
                eventRecords(opened, hbase), event -> EventLedgerEntry.read(event.record(), event.identity()));
    }

    /** Works like {@link #events}, but is faster, since it does not decode the events. */
    public PeekingIterator<EventRecord> eventRecords(GenerationBucketReader opened, HBaseOutput hbase) {
        return PeekingIterator.mapping(
                opened.ledger().table().scan(LedgerTable.winnerKey(EntityType.EVENT, "")),
                entry -> recordOf(entry, hbase));
    }

    /**
     * Returns the messages that give the same profile entries as all of history does: for each identity, the losers
     * that affect a served key, and the winner.
     */
    public PeekingIterator<Message> profiles(GenerationBucketReader opened, EntityType type) {
        return PeekingIterator.flatMapping(
                opened.ledger().profiles(type), group -> PeekingIterator.mapping(group, LedgerRecord::profileMessage));
    }

    private EventRecord recordOf(SortedEntry entry, HBaseOutput hbase) {
        ByteReader in = new ByteReader(entry.presentValue());
        long time = MutationCodec.skipEvent(in);
        boolean waiting = !MutationCodec.readVersion(in).deleted() && time > countedUpTo;
        ByteWriter winner = new ByteWriter(entry.presentValue().length).raw(entry.presentValue(), 0, in.position());
        WinnerProvenance provenance = new WinnerProvenance(
                WinnerProvenance.Source.HISTORY,
                hbase == HBaseOutput.ENABLED ? LedgerRecord.rowKeyAfterMutation(in) : null);
        return new EventRecord(
                LedgerTable.LedgerIdentity.in(entry.key()).identity(),
                EventLedgerEntry.recordOf(winner, provenance, waiting),
                waiting);
    }
}
