package dev.openrec.stream.kafka;

import dev.openrec.stream.kafka.TopicConsumer.OffsetRange;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Compares offsets with each other, and with the partitions' offset ranges. */
public final class OffsetComparisons {
    private OffsetComparisons() {}

    /** Whether the state has read any partition further than history covers it. */
    public static boolean isAhead(List<PartitionOffset> state, List<PartitionOffset> history) {
        Map<KafkaPartition, PartitionOffset> inHistory = byPartition(history);
        return state.stream().anyMatch(offset -> {
            PartitionOffset covered = inHistory.get(offset.partition());
            return covered == null
                    ? offset.next() > 0
                    : covered.isInTopic(offset.topicId()) && !covered.isAtOrPast(offset);
        });
    }

    /** Adds offset 0 for each partition without an offset, so that records deleted from its start count as missing. */
    public static List<PartitionOffset> withEveryPartition(List<PartitionOffset> offsets, List<OffsetRange> ranges) {
        Map<KafkaPartition, PartitionOffset> all = new HashMap<>(byPartition(offsets));
        ranges.forEach(range ->
                all.putIfAbsent(range.partition(), new PartitionOffset(range.partition(), range.topicId(), 0)));
        return List.copyOf(all.values());
    }

    /** Sums the distances to the high watermarks, so records behind an open transaction count as lag too. */
    public static long lagBehind(List<OffsetRange> ranges, Collection<PartitionOffset> offsets) {
        Map<KafkaPartition, PartitionOffset> at = byPartition(offsets);
        return ranges.stream()
                .mapToLong(range -> {
                    PartitionOffset offset = at.get(range.partition());
                    // The range is up to a few seconds old, so the reader may have passed its high watermark.
                    boolean past = offset != null
                            && offset.isInTopic(range.topicId())
                            && offset.next() > range.highWatermark();
                    return past
                            ? 0
                            : range.highWatermark()
                                    - resumeOffsetIn(range, offset).next();
                })
                .sum();
    }

    /** Returns {@code offset} if it is within the range, and otherwise the partition's start. */
    static PartitionOffset resumeOffsetIn(OffsetRange range, @Nullable PartitionOffset offset) {
        return (offset != null && range.contains(offset)
                        ? offset
                        : new PartitionOffset(range.partition(), range.topicId(), range.start()))
                .updatedFrom(range);
    }

    private static Map<KafkaPartition, PartitionOffset> byPartition(Collection<PartitionOffset> offsets) {
        return offsets.stream().collect(Collectors.toMap(PartitionOffset::partition, offset -> offset));
    }
}
