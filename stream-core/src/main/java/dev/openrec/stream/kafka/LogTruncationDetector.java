package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Detects that Kafka has truncated a log below an offset that was read, as after an unclean leader election. */
final class LogTruncationDetector {
    private final TopicConsumer topics;

    /** For each partition, the leader epoch under which its offset was last validated. */
    private final Map<KafkaPartition, Integer> validatedEpochs = new HashMap<>();

    LogTruncationDetector(TopicConsumer topics) {
        this.topics = topics;
    }

    /** Returns, for each truncated partition, the offset from which the partition must be read again. */
    List<PartitionOffset> rewind(List<TopicConsumer.OffsetRange> ranges, Map<KafkaPartition, PartitionOffset> offsets) {
        Map<KafkaPartition, TopicConsumer.EpochOffset> divergences = new HashMap<>();
        List<PartitionOffset> toValidate = new ArrayList<>();
        Map<KafkaPartition, Integer> epochs = new HashMap<>();
        for (TopicConsumer.OffsetRange range : ranges) {
            PartitionOffset offset = offsets.get(range.partition());
            Integer current = range.leaderEpoch();
            if (offset == null
                    || offset.leaderEpoch() == null
                    || current == null
                    || !offset.isInTopic(range.topicId())) {
                continue;
            }
            epochs.put(range.partition(), current);
            boolean leaderChanged =
                    offset.leaderEpoch() < current && !current.equals(validatedEpochs.get(range.partition()));
            if (offset.leaderEpoch() > current) {
                // The broker has never seen the epoch that was read, as when its disk was restored from a backup. None
                // of its records is then known to have been read.
                divergences.put(range.partition(), new TopicConsumer.EpochOffset(range.start(), null));
            } else if (leaderChanged || offset.next() > range.highWatermark()) {
                toValidate.add(offset);
            }
        }
        if (!toValidate.isEmpty()) {
            divergences.putAll(topics.divergences(toValidate));
        }
        validatedEpochs.putAll(epochs);
        List<PartitionOffset> rewound = new ArrayList<>();
        divergences.forEach((partition, divergence) -> {
            PartitionOffset offset = requireNonNull(offsets.get(partition));
            // The timestamp is raised so that the new records are ordered after the truncated ones, although their
            // offsets may be lower.
            rewound.add(offset.movedTo(divergence.offset(), divergence.leaderEpoch(), offset.maxTimestampMillis() + 1));
        });
        return rewound;
    }
}
