package dev.openrec.core.store;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The records that stay in a state after its events have been retracted, so that the keys that those events named can be
 * cleared. They must go once the events have left history.
 */
public final class UnnamedStateRecords {
    private UnnamedStateRecords() {}

    /** Returns the prefixes of the keys of an entity's own records. */
    public static List<byte[]> prefixesOf(EntityRef entity) {
        byte[] record = DirtyKeyCodec.encode(new DirtyKey.OfEntity(entity));
        byte[] numerous = StateKeyPrefix.CELL_GROUPS.key().raw(record).toBytes();
        return List.of(
                record,
                numerous,
                StateKeyPrefix.CELLS.key().sized(record).toBytes(),
                StateKeyPrefix.CELLS.key().sized(numerous).toBytes());
    }

    /** Returns the prefixes of the keys of the records of an owner's event sets. */
    public static List<byte[]> prefixesOfEventSets(String owner) {
        return List.of(StateKeyPrefix.USER_ITEMS.key().text(owner).toBytes(), EventSetSize.prefixOf(owner));
    }

    /**
     * Forgets the set members of events that have been retracted and removed.
     *
     * @param stillNamed the members that the remaining losers and tombstones name, by the key of their set
     */
    public static void forgetMembersOf(List<Event> removed, Map<String, Set<String>> stillNamed, StateStore store) {
        removed.forEach(event -> forgetMembersOf(event, stillNamed, store));
    }

    private static void forgetMembersOf(Event removed, Map<String, Set<String>> stillNamed, StateStore store) {
        UserItemRecordCache records = new UserItemRecordCache(store);
        for (EventSetMember member : EventSetMember.namedBy(removed)) {
            Set<String> named = stillNamed.getOrDefault(member.key(), Set.of());
            if (!named.contains(member.member())) {
                RedisKeys.EventSetKey set = RedisKeys.EventSetKey.of(member.key());
                records.recordOf(set, member.member()).forget(set.rest());
            }
            if (named.isEmpty()) {
                EventSetSize.removeIfEmpty(store, member.key());
            }
        }
        if (removed.userId() != null && removed.itemId() != null) {
            // This record counts the pair's events. It holds no member of a dislike, so it may not be loaded yet.
            records.of(removed.userId(), removed.itemId());
        }
        records.saveOrRemove();
    }
}
