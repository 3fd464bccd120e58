package dev.openrec.stream.state;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/** Something that is published whole, from whatever the state holds for it at that moment. */
public sealed interface DirtyKey {
    /** Sorts dirty keys into the order in which they must be flushed; see {@link StateKeyPrefix}. */
    static List<DirtyKey> inFlushOrder(Collection<DirtyKey> dirtyKeys) {
        return dirtyKeys.stream()
                .sorted(Comparator.comparing(DirtyKeyCodec::prefixOf))
                .toList();
    }

    /** The members of the user's sets that an event names. */
    static void membersNamedBy(Event event, Consumer<DirtyKey> marks) {
        for (EventSetMember member : EventSetMember.namedBy(event)) {
            marks.accept(new OfMember(member.userId(), member.key(), member.member()));
        }
    }

    record OfProfile(EntityType type, String id) implements DirtyKey {}

    /** A scene's {@code new:} set, when it may have room to fill. */
    record OfScene(String scene) implements DirtyKey {}

    record OfEntity(Entity entity) implements DirtyKey {}

    record OfMember(String userId, String setKey, String member) implements DirtyKey {}

    /** All the set members in one record, which has just been read. */
    record OfUserItem(byte[] key, byte[] record) implements DirtyKey {}

    record OfRow(EntityType type, String rowKey) implements DirtyKey {}
}
