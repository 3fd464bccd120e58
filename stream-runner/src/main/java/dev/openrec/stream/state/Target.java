package dev.openrec.stream.state;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;

/** Something that is published whole, from whatever the state holds for it at that moment. */
public sealed interface Target {
    record OfProfile(EntityType type, String id) implements Target {}

    /** A scene's {@code new:} set, when it may have room to fill. */
    record OfScene(String scene) implements Target {}

    record OfEntity(Entity entity) implements Target {}

    record OfMember(String userId, String setKey, String member) implements Target {}

    /** All the set members in one record, which has just been read. */
    record OfPair(byte[] key, byte[] record) implements Target {}

    record OfRow(EntityType type, String rowKey) implements Target {}
}
