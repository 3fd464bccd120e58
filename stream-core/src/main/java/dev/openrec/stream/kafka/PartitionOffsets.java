package dev.openrec.stream.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares positions with each other, and with what the partitions hold. */
public final class PartitionOffsets {
    private PartitionOffsets() {}

    /** Whether the state has read records of any partition that history has not. */
    public static boolean isAhead(List<PartitionOffset> state, List<PartitionOffset> history) {
        Map<KafkaPartition, PartitionOffset> inHistory = byPartition(history);
        return state.stream().anyMatch(position -> {
            PartitionOffset kept = inHistory.get(position.partition());
            return kept == null
                    ? position.next() > 0
                    : kept.isInTopic(position.topicId()) && !kept.isAtOrPast(position);
        });
    }

    /** Adds offset 0 for each partition that has no position, so that records deleted from its start count as missing. */
    public static List<PartitionOffset> withEveryPartition(
            List<PartitionOffset> positions, List<TopicClient.OffsetRange> ranges) {
        Map<KafkaPartition, PartitionOffset> all = new HashMap<>(byPartition(positions));
        ranges.forEach(range ->
                all.putIfAbsent(range.partition(), new PartitionOffset(range.partition(), range.topicId(), 0)));
        return List.copyOf(all.values());
    }

    /** Counts the offsets from the positions to the high watermarks, so records behind an open transaction count too. */
    public static long lagBehind(List<TopicClient.OffsetRange> ranges, Collection<PartitionOffset> positions) {
        Map<KafkaPartition, PartitionOffset> at = byPartition(positions);
        return ranges.stream()
                .mapToLong(range -> {
                    PartitionOffset position = at.get(range.partition());
                    // The reader may have passed an end offset that was seen a moment ago.
                    boolean past = position != null
                            && position.isInTopic(range.topicId())
                            && position.next() > range.highWatermark();
                    return past
                            ? 0
                            : range.highWatermark()
                                    - resumeOffsetIn(range, position).next();
                })
                .sum();
    }

    /** Returns the position if the partition still has its offset, and otherwise the partition's start. */
    static PartitionOffset resumeOffsetIn(TopicClient.OffsetRange range, @Nullable PartitionOffset position) {
        return (position != null && range.contains(position)
                        ? position
                        : new PartitionOffset(range.partition(), range.topicId(), range.start()))
                .updatedFrom(range);
    }

    private static Map<KafkaPartition, PartitionOffset> byPartition(Collection<PartitionOffset> positions) {
        return positions.stream().collect(Collectors.toMap(PartitionOffset::partition, position -> position));
    }
}
