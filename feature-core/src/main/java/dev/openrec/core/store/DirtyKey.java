package dev.openrec.core.store;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Names a value in Redis or HBase that is out of date. A flush builds it from what the state then holds. */
public sealed interface DirtyKey {
    /** Sorts dirty keys into the order in which they must be flushed; see {@link StateKeyPrefix}. */
    static List<DirtyKey> inFlushOrder(Collection<DirtyKey> dirtyKeys) {
        return dirtyKeys.stream()
                .sorted(Comparator.comparing(DirtyKeyCodec::prefixOf))
                .toList();
    }

    /** Reports the members of the user's event sets that the event names. */
    static void membersNamedBy(Event event, Consumer<DirtyKey> onDirty) {
        for (EventSetMember member : EventSetMember.namedBy(event)) {
            onDirty.accept(new OfMember(member.userId(), member.key(), member.member()));
        }
    }

    record OfProfile(EntityType type, String id) implements DirtyKey {}

    /** A scene's {@code new:} set, which may have room for more items. */
    record OfScene(String scene) implements DirtyKey {}

    record OfEntity(EntityRef entity) implements DirtyKey {}

    record OfMember(String userId, String setKey, String member) implements DirtyKey {}

    /** All set members in one {@link UserItemRecord}, with the record's bytes as they were just read. */
    record OfUserItem(byte[] key, byte[] record) implements DirtyKey {}

    record OfRow(EntityType type, String rowKey) implements DirtyKey {}
}
