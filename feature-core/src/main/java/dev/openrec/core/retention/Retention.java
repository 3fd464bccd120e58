package dev.openrec.core.retention;

import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How long Redis serves idle entities and old members of event sets, and how long rejected records are kept. Whatever
 * has no period is kept for ever. History and the state keep everything, so a new event brings an entity's whole
 * snapshot back. Times are epoch seconds.
 *
 * @param snapshots the period of each kind of entity that has one
 */
public record Retention(
        Map<EntityKind, Duration> snapshots,
        @Nullable Duration eventSets,
        @Nullable Duration dislikes,
        @Nullable Duration rejected)
        implements Serializable {
    public static final Retention NONE = new Retention(Map.of(), null, null, null);

    /** The expiry time of what is kept for ever. */
    public static final long NEVER = Long.MAX_VALUE;

    /** Returns the time from which the entity has no snapshot. An entity without events has none at any time. */
    public long snapshotExpiry(EntityKind kind, LongSupplier lastEventTime) {
        Duration period = snapshots.get(kind);
        return period == null ? NEVER : Math.max(0, lastEventTime.getAsLong()) + period.toSeconds();
    }

    /** Returns the time from which the set lacks a member with this score. */
    public long memberExpiry(String setKey, long score) {
        Duration period = RedisKeys.isDislikeSet(setKey) ? dislikes : eventSets;
        return period == null ? NEVER : score + period.toSeconds();
    }

    /** Returns the greatest score that has expired in the set at this time, or -1 if none has. */
    public long lastExpiredScore(String setKey, long now) {
        return Math.max(-1, now - memberExpiry(setKey, 0));
    }

    /** Returns the score that Redis serves at this time; null if the set must lack the member. */
    public @Nullable Long servedScore(String setKey, @Nullable Long score, long now) {
        return score == null || memberExpiry(setKey, score) <= now ? null : score;
    }

    public EventSetMember served(EventSetMember member, long now) {
        return trimsSets()
                ? new EventSetMember(
                        member.userId(), member.key(), member.member(), servedScore(member.key(), member.score(), now))
                : member;
    }

    /** Whether a user whose first event has this time may have a member that has expired. */
    public boolean hasExpiredMembers(LongSupplier firstEventTime, long now) {
        return Stream.of(eventSets, dislikes)
                .anyMatch(period -> period != null && firstEventTime.getAsLong() + period.toSeconds() <= now);
    }

    public boolean trimsSets() {
        return eventSets != null || dislikes != null;
    }

    /** Describes the periods that shape Redis's values. The text is empty if there are none. */
    public String servingSettings() {
        return snapshots.isEmpty() && !trimsSets()
                ? ""
                : ", retention " + new TreeMap<>(snapshots) + " " + eventSets + " " + dislikes;
    }
}
