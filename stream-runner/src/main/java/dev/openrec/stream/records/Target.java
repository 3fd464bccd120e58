package dev.openrec.stream.records;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.SetMember;
import java.util.function.Consumer;

/** Something that is published whole, from whatever the state holds for it at that moment. */
public sealed interface Target {
    /** The members of the user's sets that an event names. */
    static void membersNamedBy(Event event, Consumer<Target> marks) {
        for (SetMember member : SetMember.namedBy(event)) {
            marks.accept(new OfMember(member.userId(), member.key(), member.member()));
        }
    }

    record OfProfile(EntityType type, String id) implements Target {}

    /** A scene's {@code new:} set, when it may have room to fill. */
    record OfScene(String scene) implements Target {}

    record OfEntity(Entity entity) implements Target {}

    record OfMember(String userId, String setKey, String member) implements Target {}

    /** All the set members in one record, which has just been read. */
    record OfPair(byte[] key, byte[] record) implements Target {}

    record OfRow(EntityType type, String rowKey) implements Target {}
}
