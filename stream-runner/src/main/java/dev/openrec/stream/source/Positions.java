package dev.openrec.stream.source;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares positions with each other, and with what the partitions hold. */
public final class Positions {
    private Positions() {}

    /** Whether the state has read records of any partition that history has not. */
    public static boolean isAhead(List<Position> state, List<Position> history) {
        Map<Partition, Position> inHistory = byPartition(history);
        return state.stream().anyMatch(position -> {
            Position kept = inHistory.get(position.partition());
            return kept == null
                    ? position.next() > 0
                    : kept.isInTopic(position.topicId()) && !kept.isAtOrPast(position);
        });
    }

    /** Adds offset 0 for each partition that has no position, so that records deleted from its start count as missing. */
    public static List<Position> withEveryPartition(List<Position> positions, List<Topics.Range> ranges) {
        Map<Partition, Position> all = new HashMap<>(byPartition(positions));
        ranges.forEach(
                range -> all.putIfAbsent(range.partition(), new Position(range.partition(), range.topicId(), 0)));
        return List.copyOf(all.values());
    }

    /** Counts the offsets from the positions to the high watermarks, so records behind an open transaction count too. */
    public static long lagBehind(List<Topics.Range> ranges, Collection<Position> positions) {
        Map<Partition, Position> at = byPartition(positions);
        return ranges.stream()
                .mapToLong(range -> {
                    Position position = at.get(range.partition());
                    // The reader may have passed an end offset that was seen a moment ago.
                    boolean past = position != null
                            && position.isInTopic(range.topicId())
                            && position.next() > range.highWatermark();
                    return past
                            ? 0
                            : range.highWatermark() - placeIn(range, position).next();
                })
                .sum();
    }

    /** Returns the position if the partition still has its offset, and otherwise the partition's start. */
    static Position placeIn(Topics.Range range, @Nullable Position position) {
        return (position != null && range.holds(position)
                        ? position
                        : new Position(range.partition(), range.topicId(), range.start()))
                .updatedFrom(range);
    }

    private static Map<Partition, Position> byPartition(Collection<Position> positions) {
        return positions.stream().collect(Collectors.toMap(Position::partition, position -> position));
    }
}
