package dev.openrec.core.serving;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.snapshot.Snapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One idempotent change to the data that Redis serves. */
public sealed interface RedisWrite {
    /**
     * Sets or deletes a user or item, unless Redis has a later version.
     *
     * @param json null to delete the profile
     * @param scenesLeft the scenes from whose {@code new:} sets the item must be removed
     * @param tied whether another mutation has the same {@code occurredAt}, so that the {@code mutation:} key cannot
     *     show which of them Redis holds
     * @param withdrawn the {@code occurredAt} of each mutation that was removed from history; a stored version with one
     *     of these values does not count as later
     */
    record OfProfile(
            Mutation winner,
            @Nullable String json,
            Collection<String> scenesLeft,
            boolean tied,
            Collection<Long> withdrawn)
            implements RedisWrite {

        public static OfProfile of(Message winner, Collection<String> scenesLeft) {
            Mutation mutation = winner.mutation();
            return new OfProfile(
                    mutation, mutation.version().deleted() ? null : winner.entityJson(), scenesLeft, false, List.of());
        }

        public OfProfile withdrawing(Collection<Long> occurredAt) {
            return new OfProfile(winner, json, scenesLeft, tied, occurredAt);
        }
    }

    /** Puts an item in a scene's {@code new:} set, if Redis holds this version of the item. */
    record OfNewItem(Mutation.OfProfile item, String scene) implements RedisWrite {}

    /** Trims a scene's {@code new:} set to its newest items. */
    record OfTrim(String scene, NewItemsRule rule) implements RedisWrite {}

    /**
     * Deletes the snapshot and the compact snapshot of an entity that has been idle for its retention period.
     *
     * @param lastEventTime shows whether the stored snapshot counts a later event, which has then been retracted
     */
    record OfExpiredSnapshot(EntityRef entity, long lastEventTime) implements RedisWrite {}

    /** Sets the score of an event set's member, or removes the member if the score is null. */
    record OfMember(String key, String member, @Nullable Long score) implements RedisWrite {}

    /**
     * Replaces a group of expiring string keys with these, which may be none. The Redis list at {@code indexKey} names
     * the group's current keys.
     */
    record OfKeyGroup(String indexKey, Map<String, byte[]> valuesByKey, long ttlSeconds) implements RedisWrite {}

    /** Replaces an entity's snapshot and its compact snapshot, which both lack the revision.  */
    record OfSnapshot(EntityRef entity, byte[] json, byte[] compact, boolean tiled) implements RedisWrite {
        /** An untiled snapshot within the default bucket budget is smaller than this. */
        private static final int LARGE_BYTES = 1 << 20;

        public OfSnapshot(Snapshot snapshot) {
            this(
                    snapshot.entity(),
                    snapshot.jsonWithDigest(),
                    snapshot.compact().bytes(),
                    snapshot.tiles() != null);
        }

        /** A stream writes a large snapshot less often. */
        public boolean isLarge() {
            return tiled || json.length >= LARGE_BYTES;
        }

        /** Returns a write without content, since a dry run only checks the fence. */
        public static OfSnapshot forDryRun(EntityRef entity) {
            return new OfSnapshot(entity, new byte[0], new byte[0], /* tiled= */ false);
        }
    }
}
