package dev.openrec.history.build;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.store.EventDelta;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.history.tables.EntityEventTable;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.OwnerSelection;
import dev.openrec.history.task.ShuffleWriter;
import java.io.IOException;

/**
 * A change to one entry of an {@link EntityEventTable}, as the shuffle by entity carries it. The shuffle's key is the
 * entry's key. Its value is the event, followed by a flag that is set if the entry is to be removed.
 */
record EntityEventChange(SortedEntry shuffled, EntityEventTable.EntityEvent event, EventDelta delta) {
    /** Sends a change that a {@link LedgerUpdater} has reported to each selected entity that the event names. */
    static void send(LedgerRecord record, EventDelta delta, OwnerSelection owners, ShuffleWriter out)
            throws IOException {
        send(record, delta, /* removesEntry= */ delta == EventDelta.RETRACT, owners, out);
    }

    /** Sends a removal that a {@link LedgerRemover} has reported. */
    static void sendRemoval(LedgerRecord record, EventDelta delta, ShuffleWriter out) throws IOException {
        send(record, delta, /* removesEntry= */ true, OwnerSelection.all(), out);
    }

    private static void send(
            LedgerRecord record, EventDelta delta, boolean removesEntry, OwnerSelection owners, ShuffleWriter out)
            throws IOException {
        Event event = record.event();
        byte[] value = MutationCodec.write(new ByteWriter(96), event)
                .flag(removesEntry)
                .toBytes();
        EntityEventTable.Liveness liveness = delta == EventDelta.NONE
                ? EntityEventTable.Liveness.LOSER_OR_TOMBSTONE
                : EntityEventTable.Liveness.LIVE;
        for (EntityRef entity : EntityRef.namedBy(event)) {
            if (owners.contains(entity)) {
                out.add(
                        BucketHash.bucketOf(BucketHash.of(entity), out.buckets()),
                        EntityEventTable.keyOf(entity, liveness, event.time(), record.position()),
                        value);
            }
        }
    }

    /** Reads an entry of the shuffle. An entry of the table reads as the change that added it. */
    static EntityEventChange read(SortedEntry entry) {
        EntityEventTable.EntityEvent event = EntityEventTable.EntityEvent.read(entry);
        EventDelta ifLive = isRetraction(entry) ? EventDelta.RETRACT : EventDelta.ADD;
        return new EntityEventChange(entry, event, event.isLive() ? ifLive : EventDelta.NONE);
    }

    /** Returns the entry that an entry of the shuffle adds to the table's delta file. */
    static SortedEntry toTableEntry(SortedEntry shuffled) {
        return isRetraction(shuffled) ? new SortedEntry(shuffled.key(), null) : shuffled;
    }

    private static boolean isRetraction(SortedEntry entry) {
        byte[] value = entry.presentValue();
        return value[value.length - 1] != 0;
    }
}
