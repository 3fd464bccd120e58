package dev.openrec.core.message;

import org.jspecify.annotations.Nullable;

/** One valid message: a new version of one user, item or event, or its deletion. */
public sealed interface Mutation {
    EntityType type();

    /** Unique within the type. */
    String identity();

    MutationVersion version();

    /** An event. A tombstone's {@code event} holds whatever the message repeated of it. */
    record OfEvent(String identity, MutationVersion version, Event event) implements Mutation {
        @Override
        public EntityType type() {
            return EntityType.EVENT;
        }
    }

    /**
     * A user or an item.
     *
     * @param scene an item's scene, unless it is blank
     * @param pubTime an item's {@code pubTime} in epoch seconds, or 0
     */
    record OfProfile(
            EntityType type,
            String identity,
            MutationVersion version,
            @Nullable String scene,
            double pubTime) implements Mutation {}
}
