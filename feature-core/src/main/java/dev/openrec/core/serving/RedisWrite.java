package dev.openrec.core.serving;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One change to what Redis serves. Making it twice is harmless. */
public sealed interface RedisWrite {
    /**
     * Sets or deletes a user or item, unless Redis has a later version.
     *
     * @param json null if it is deleted
     * @param scenesLeft whose {@code new:} sets must not hold the item
     * @param tied whether another mutation occurred at the same time, so that {@code mutation:} cannot tell them apart
     * @param withdrawn the {@code occurredAt} of each mutation that history no longer has; a stored version with one of
     *     them does not count as later
     */
    record OfProfile(
            Mutation winner,
            @Nullable String json,
            Collection<String> scenesLeft,
            boolean tied,
            Collection<Long> withdrawn)
            implements RedisWrite {
        public OfProfile(Mutation winner, @Nullable String json, Collection<String> scenesLeft, boolean tied) {
            this(winner, json, scenesLeft, tied, List.of());
        }

        public static OfProfile of(Message winner, Collection<String> scenesLeft) {
            Mutation mutation = winner.mutation();
            return new OfProfile(
                    mutation, mutation.version().deleted() ? null : winner.entityJson(), scenesLeft, false);
        }

        public OfProfile withdrawing(Collection<Long> occurredAt) {
            return new OfProfile(winner, json, scenesLeft, tied, occurredAt);
        }
    }

    /** Puts an item in a scene's {@code new:} set, if Redis holds this version of the item. */
    record OfNewItem(Mutation.OfProfile item, String scene) implements RedisWrite {}

    /** Cuts a scene's {@code new:} set down to its newest items. */
    record OfTrim(String scene, NewItemsRule rule) implements RedisWrite {}

    /** Gives a member of an event set its {@link EventSetMember#score}, or removes it if that is null. */
    record OfMember(String key, String member, @Nullable Long score) implements RedisWrite {}

    /** Replaces all of a user's recommendations with these, which may be none, for so many seconds. */
    record OfLists(String userId, Map<String, byte[]> jsonByScene, long seconds) implements RedisWrite {}

    record OfSnapshot(Entity entity, byte[] json, boolean tiled) implements RedisWrite {
        public OfSnapshot(Entity entity, byte[] json) {
            this(entity, json, false);
        }
    }
}
