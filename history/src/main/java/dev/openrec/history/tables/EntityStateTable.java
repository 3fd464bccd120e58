package dev.openrec.history.tables;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.core.store.EntityStateUpdater;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.core.store.StoredEntityCells;
import dev.openrec.core.store.UserItemRecord;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.SortedEntry;
import dev.openrec.history.sorted.SortedTableReader;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads one bucket of a generation's entity state. The records are those that {@link EntityStateUpdater#standalone}
 * writes for a stream. Under {@link StateKeyPrefix#FUTURE_EVENTS} the table also lists, by time, the live entries of the
 * {@link EntityEventTable} that do not count yet.
 */
public record EntityStateTable(SortedTableReader table) {
    /** An entity, with its main record as a scan has read it. */
    public record StoredEntity(EntityRef entity, SortedEntry record) {}

    /** Returns the key under which an entry of the {@link EntityEventTable} is listed until its time has come. */
    public static byte[] futureEventKey(long eventTime, byte[] eventKey) {
        return StateKeyPrefix.FUTURE_EVENTS.key().fixed(eventTime).raw(eventKey).toBytes();
    }

    public static EntityEventTable.EntityEvent readFutureEvent(SortedEntry entry) {
        byte[] eventKey = Arrays.copyOfRange(entry.key(), 1 + Long.BYTES, entry.key().length);
        return EntityEventTable.EntityEvent.read(new SortedEntry(eventKey, entry.value()));
    }

    /** Records that a loser or a tombstone of the user has this event time. Only the latest such time is kept. */
    public static void recordLoserTime(StateStore state, EntityRef user, long eventTime) {
        byte[] key = latestLoserTimeKey(user);
        if (eventTime > timeIn(state.get(key))) {
            state.put(key, new ByteWriter().number(eventTime).toBytes());
        }
    }

    /** Whether one of the user's losers or tombstones has an event time after this epoch second. */
    public boolean hasLoserAfter(EntityRef user, long time) {
        return timeIn(table.get(latestLoserTimeKey(user))) > time;
    }

    public PeekingIterator<StoredEntity> entities() {
        return entitiesWith(StateKeyPrefix.ENTITIES.key());
    }

    public PeekingIterator<StoredEntity> entities(EntityKind kind) {
        return entitiesWith(kind.writeTo(StateKeyPrefix.ENTITIES.key()));
    }

    /** Returns empty if no mutation names the entity. */
    public Optional<StoredEntity> find(EntityRef entity) {
        byte[] key = DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity));
        return Optional.ofNullable(table.get(key))
                .map(record -> new StoredEntity(entity, new SortedEntry(key, record)));
    }

    /** The catalog must have the state layout that the generation was built with. */
    public EntityFeatureState featuresOf(StoredEntity stored, Catalog catalog) {
        StateStore store = new ReadOnlyStateStore(
                key -> Arrays.equals(key, stored.record.key()) ? stored.record.value() : table.get(key));
        return EntityFeatureState.open(catalog, stored.entity, new StoredEntityCells(store, stored.entity));
    }

    /** Returns the members of all event sets. Those of one {@linkplain RedisKeys.EventSetKey#ownerFor owner} are adjacent. */
    public PeekingIterator<EventSetMember> eventSetMembers() {
        return eventSetMembers(OwnerSelection.all());
    }

    public PeekingIterator<EventSetMember> eventSetMembers(OwnerSelection owners) {
        return membersIn(owners.scan(table, StateKeyPrefix.USER_ITEMS.start()));
    }

    public PeekingIterator<EventSetMember> eventSetMembersOf(String owner) {
        return membersIn(table.scan(StateKeyPrefix.USER_ITEMS.key().text(owner).toBytes()));
    }

    public static byte[] latestLoserTimeKey(EntityRef user) {
        return StateKeyPrefix.LATEST_LOSER_TIMES.key().text(user.id()).toBytes();
    }

    private static long timeIn(byte @Nullable [] record) {
        return record == null ? Long.MIN_VALUE : new ByteReader(record).number();
    }

    private PeekingIterator<StoredEntity> entitiesWith(ByteWriter prefix) {
        return PeekingIterator.mapping(
                table.scan(prefix.toBytes()),
                entry -> new StoredEntity(EntityRef.readFrom(StateKeyPrefix.readerAfterPrefix(entry.key())), entry));
    }

    private PeekingIterator<EventSetMember> membersIn(PeekingIterator<SortedEntry> records) {
        StateStore store = new ReadOnlyStateStore(table::get);
        return PeekingIterator.flatMapping(
                records,
                entry -> new UserItemRecord(store, entry.key(), entry.value())
                        .members()
                        .iterator());
    }
}
