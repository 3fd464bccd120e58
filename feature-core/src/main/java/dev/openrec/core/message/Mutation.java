package dev.openrec.core.message;

import org.jspecify.annotations.Nullable;

/** The change that a valid message makes to one user, item or event: a new version, or a deletion. */
public sealed interface Mutation {
    EntityType type();

    /** Identifies the user, item or event. An identity is unique within its type. */
    String identity();

    MutationVersion version();

    /** A mutation of an event. In a tombstone, {@code event} holds only the fields that the delete message included. */
    record OfEvent(String identity, MutationVersion version, Event event) implements Mutation {
        @Override
        public EntityType type() {
            return EntityType.EVENT;
        }
    }

    /**
     * A mutation of a user or an item.
     *
     * @param scene an item's scene; null for a user, or if the scene is blank
     * @param pubTime an item's {@code pubTime} in epoch seconds, or 0
     */
    record OfProfile(
            EntityType type,
            String identity,
            MutationVersion version,
            @Nullable String scene,
            double pubTime) implements Mutation {}
}
