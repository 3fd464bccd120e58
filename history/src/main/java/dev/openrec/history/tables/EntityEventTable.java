package dev.openrec.history.tables;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableReader;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads one bucket of a generation's events by entity. For each entity, the table lists every distinct mutation that
 * names it: first the live events, newest first, and then the losers and tombstones. Users with one {@linkplain
 * RedisKeys.EventSetKey#ownerFor owner} are adjacent. This class also defines the table's keys.
 */
public record EntityEventTable(SortedTableReader table) {

    /** Whether an event counts for the entity, or only names keys that must be reset or cleared. */
    public enum Liveness {
        LIVE,
        LOSER_OR_TOMBSTONE
    }

    /** One entry of the table. */
    public record EntityEvent(EntityRef entity, Liveness liveness, Event event, HistoryLinePosition position) {
        public static EntityEvent read(SortedEntry entry) {
            ByteReader key = new ByteReader(entry.key());
            EntityKind kind = EntityKind.readFrom(key);
            key.skipSized();
            key.skipSized();
            Liveness liveness = key.flag() ? Liveness.LOSER_OR_TOMBSTONE : Liveness.LIVE;
            key.fixed();
            Event event = MutationCodec.readEvent(new ByteReader(entry.presentValue()));
            return new EntityEvent(
                    new EntityRef(kind, requireNonNull(kind.idIn(event))),
                    liveness,
                    event,
                    HistoryLinePosition.read(key));
        }

        public boolean isLive() {
            return liveness == Liveness.LIVE;
        }

        /** Returns the set members that the event names, with its time as their score if it is live. */
        public List<EventSetMember> members() {
            return isLive() ? EventSetMember.supportedBy(event) : EventSetMember.namedBy(event);
        }
    }

    public static byte[] keyOf(EntityRef entity, Liveness liveness, long eventTime, HistoryLinePosition position) {
        return position.write(prefixOf(entity).flag(liveness != Liveness.LIVE).fixed(~eventTime))
                .toBytes();
    }

    public PeekingIterator<EntityEvent> of(EntityKind kind) {
        return of(kind, OwnerSelection.all());
    }

    /** Returns the events of the selected entities of one kind. */
    public PeekingIterator<EntityEvent> of(EntityKind kind, OwnerSelection owners) {
        return PeekingIterator.mapping(
                owners.scan(table, kind.writeTo(new ByteWriter()).toBytes()), EntityEvent::read);
    }

    /** Returns a group for each selected entity, which can be read until the next one is requested. */
    public PeekingIterator<PeekingIterator<EntityEvent>> byEntity(OwnerSelection owners) {
        return PeekingIterator.groupAdjacent(
                PeekingIterator.flatMapping(kinds().iterator(), kind -> of(kind, owners)),
                EntityEvent::entity,
                events -> events);
    }

    /** Returns the members that each event of the selected users names. Several events can name the same member. */
    public PeekingIterator<EventSetMember> eventSetMembers(OwnerSelection owners) {
        return PeekingIterator.flatMapping(
                of(EntityKind.USER, owners), event -> event.members().iterator());
    }

    public PeekingIterator<EntityEvent> of(EntityRef entity) {
        return scan(prefixOf(entity));
    }

    public PeekingIterator<EntityEvent> losersAndTombstonesOf(EntityRef entity) {
        return scan(prefixOf(entity).flag(true));
    }

    /** Returns the events of every user whose event sets this owner has. */
    public PeekingIterator<EntityEvent> ofEventSetOwner(String owner) {
        return scan(EntityKind.USER.writeTo(new ByteWriter()).text(owner));
    }

    public PeekingIterator<EntityEvent> all() {
        return scan(new ByteWriter());
    }

    /** Returns the kinds of entity that have events here, with one seek for each. */
    private List<EntityKind> kinds() {
        List<EntityKind> kinds = new ArrayList<>();
        for (PeekingIterator<SortedEntry> rest = table.scan(new byte[0]); rest.hasNext(); ) {
            EntityKind kind = EntityKind.readFrom(new ByteReader(rest.next().key()));
            kinds.add(kind);
            byte[] afterKind = kind.writeTo(new ByteWriter()).toBytes();
            afterKind[afterKind.length - 1]++;
            rest = table.scan(new byte[0], afterKind);
        }
        return kinds;
    }

    private PeekingIterator<EntityEvent> scan(ByteWriter prefix) {
        return PeekingIterator.mapping(table.scan(prefix.toBytes()), EntityEvent::read);
    }

    private static ByteWriter prefixOf(EntityRef entity) {
        String owner = BucketHash.ownerOf(entity);
        return entity.kind()
                .writeTo(new ByteWriter())
                .text(owner)
                .text(entity.id().substring(owner.length()));
    }
}
