package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the positions below which Kafka has truncated a log, as it does after an unclean leader election. */
final class LogTruncationDetector {
    private final TopicClient topics;

    /** The leader epoch of each partition when its position was last found to be right. */
    private final Map<KafkaPartition, Integer> validatedIn = new HashMap<>();

    LogTruncationDetector(TopicClient topics) {
        this.topics = topics;
    }

    /** Returns, for each such position, the position from which its partition must be read again. */
    List<PartitionOffset> rewind(List<TopicClient.OffsetRange> ranges, Map<KafkaPartition, PartitionOffset> positions) {
        Map<KafkaPartition, TopicClient.EpochOffset> divergences = new HashMap<>();
        List<PartitionOffset> toValidate = new ArrayList<>();
        Map<KafkaPartition, Integer> epochs = new HashMap<>();
        for (TopicClient.OffsetRange range : ranges) {
            PartitionOffset position = positions.get(range.partition());
            Integer current = range.leaderEpoch();
            if (position == null
                    || position.leaderEpoch() == null
                    || current == null
                    || !position.isInTopic(range.topicId())) {
                continue;
            }
            epochs.put(range.partition(), current);
            boolean leaderChanged =
                    position.leaderEpoch() < current && !current.equals(validatedIn.get(range.partition()));
            if (position.leaderEpoch() > current) {
                // The broker has never had that epoch, as when its disk was restored, so nothing that it holds is known
                // to have been read.
                divergences.put(range.partition(), new TopicClient.EpochOffset(range.start(), null));
            } else if (leaderChanged || position.next() > range.highWatermark()) {
                toValidate.add(position);
            }
        }
        if (!toValidate.isEmpty()) {
            divergences.putAll(topics.divergences(toValidate));
        }
        validatedIn.putAll(epochs);
        List<PartitionOffset> rewound = new ArrayList<>();
        divergences.forEach((partition, divergence) -> {
            PartitionOffset position = requireNonNull(positions.get(partition));
            // The new records come later than the truncated ones, though their offsets may be lower.
            rewound.add(
                    position.movedTo(divergence.offset(), divergence.leaderEpoch(), position.maxTimestampMillis() + 1));
        });
        return rewound;
    }
}
