package dev.openrec.history.tables;

import dev.openrec.core.feature.EntityKind;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * Describes the entity state of one bucket, or of a whole generation.
 *
 * @param snapshots the number of entities, by kind
 * @param newestCountedEvent in epoch seconds; -1 if no event counts
 * @param busiestUser the user with the most counted events; meaningless if {@code busiestUserEvents} is 0
 * @param firstUncountedEvent no event that has yet to be counted is earlier than this epoch second
 */
public record EntityStatistics(
        Map<String, Long> snapshots,
        long countedEvents,
        long newestCountedEvent,
        String busiestUser,
        long busiestUserEvents,
        long firstUncountedEvent)
        implements Serializable {
    public static final EntityStatistics NONE = new EntityStatistics(Map.of(), 0, -1, "", 0, Long.MAX_VALUE);

    /** Combines the statistics of two separate groups of entities. Of two equally busy users, the lesser id is kept. */
    public EntityStatistics plus(EntityStatistics other) {
        Map<String, Long> sums = new LinkedHashMap<>();
        EntityKind.BUILT_IN.forEach(kind -> sums.put(kind.name(), 0L));
        new TreeMap<>(snapshots).forEach((kind, count) -> sums.merge(kind, count, Long::sum));
        new TreeMap<>(other.snapshots).forEach((kind, count) -> sums.merge(kind, count, Long::sum));
        EntityStatistics busier =
                isBusier(other.busiestUser, other.busiestUserEvents, busiestUser, busiestUserEvents) ? other : this;
        return new EntityStatistics(
                sums,
                countedEvents + other.countedEvents,
                Math.max(newestCountedEvent, other.newestCountedEvent),
                busier.busiestUser,
                busier.busiestUserEvents,
                Math.min(firstUncountedEvent, other.firstUncountedEvent));
    }

    public static boolean isBusier(String user, long events, String otherUser, long otherEvents) {
        return events > otherEvents || (events == otherEvents && user.compareTo(otherUser) < 0);
    }
}
