package dev.openrec.stream.fake;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicConsumer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Kafka, in memory. Each topic is named for its type, and a poll returns a random few records of each partition. */
public final class FakeKafkaBroker {
    public final Map<KafkaPartition, Long> committed = new HashMap<>();
    private final Map<KafkaPartition, List<TopicConsumer.TopicRecord>> logs = new LinkedHashMap<>();
    private final Map<KafkaPartition, Long> starts = new HashMap<>();
    /** For each partition, the offset at which each of its leader epochs began. */
    private final Map<KafkaPartition, List<Long>> epochStarts = new HashMap<>();

    private final FaultInjector faults;
    private final Random random;

    public FakeKafkaBroker(FaultInjector faults, Random random) {
        this.faults = faults;
        this.random = random;
        EntityType.ALL.forEach(this::addPartition);
    }

    public void addPartition(EntityType type) {
        KafkaPartition partition = new KafkaPartition(type.toString(), partitionsOf(type));
        logs.put(partition, new ArrayList<>());
        epochStarts.put(partition, new ArrayList<>(List.of(0L)));
    }

    public int partitionsOf(EntityType type) {
        return (int) logs.keySet().stream()
                .filter(partition -> partition.topic().equals(type.toString()))
                .count();
    }

    public TopicConsumer.TopicRecord send(EntityType type, int number, long timestampMillis, byte[] value) {
        KafkaPartition partition = new KafkaPartition(type.toString(), number);
        TopicConsumer.TopicRecord record = new TopicConsumer.TopicRecord(
                partition, logs.get(partition).size(), epochOf(partition), type, timestampMillis, value, null);
        logs.get(partition).add(record);
        return record;
    }

    public void deleteBefore(KafkaPartition partition, long offset) {
        starts.merge(partition, offset, Math::max);
    }

    /** Simulates an unclean election, whose new leader lacks the partition's last records. Returns those records. */
    public List<TopicConsumer.TopicRecord> truncate(KafkaPartition partition, int records) {
        List<TopicConsumer.TopicRecord> log = logs.get(partition);
        int end = (int) Math.max(starts.getOrDefault(partition, 0L), log.size() - records);
        List<TopicConsumer.TopicRecord> lost = List.copyOf(log.subList(end, log.size()));
        log.subList(end, log.size()).clear();
        epochStarts.get(partition).replaceAll(start -> Math.min(start, end));
        epochStarts.get(partition).add((long) end);
        committed.computeIfPresent(partition, (same, offset) -> Math.min(offset, end));
        return lost;
    }

    private int epochOf(KafkaPartition partition) {
        return epochStarts.get(partition).size() - 1;
    }

    private long endOfEpoch(KafkaPartition partition, int epoch) {
        return epoch == epochOf(partition)
                ? logs.get(partition).size()
                : epochStarts.get(partition).get(epoch + 1);
    }

    public TopicConsumer connect() {
        return new Connection();
    }

    private final class Connection implements TopicConsumer {
        private final Map<KafkaPartition, EpochOffset> positions = new LinkedHashMap<>();

        @Override
        public List<OffsetRange> ranges() {
            faults.at("ranges");
            return logs.entrySet().stream()
                    .map(log -> new OffsetRange(
                            log.getKey(),
                            "id",
                            starts.getOrDefault(log.getKey(), 0L),
                            log.getValue().size(),
                            log.getValue().size(),
                            epochOf(log.getKey()),
                            false))
                    .toList();
        }

        @Override
        public Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> read) {
            Map<KafkaPartition, EpochOffset> found = new HashMap<>();
            for (PartitionOffset offset : read) {
                long end = endOfEpoch(offset.partition(), offset.leaderEpoch());
                if (end < offset.next()) {
                    found.put(offset.partition(), new EpochOffset(end, offset.leaderEpoch()));
                }
            }
            return found;
        }

        @Override
        public void assign(Collection<PartitionOffset> assigned) {
            positions.clear();
            assigned.forEach(
                    offset -> positions.put(offset.partition(), new EpochOffset(offset.next(), offset.leaderEpoch())));
        }

        @Override
        public PollResult poll(Duration wait) {
            faults.at("poll");
            PollResult poll = new PollResult(new ArrayList<>(), new HashMap<>());
            positions.forEach((partition, position) -> {
                long next = position.offset();
                if (position.leaderEpoch() != null && endOfEpoch(partition, position.leaderEpoch()) < next) {
                    throw new OutageException("truncated");
                }
                List<TopicRecord> log = logs.get(partition);
                if (next < starts.getOrDefault(partition, 0L) || next > log.size()) {
                    throw new OutageException("out of range");
                }
                int end = (int) Math.min(log.size(), next + random.nextInt(4));
                if (end > next) {
                    poll.records().addAll(log.subList((int) next, end));
                    poll.nextOffsets()
                            .put(
                                    partition,
                                    new EpochOffset(end, log.get(end - 1).leaderEpoch()));
                }
            });
            positions.putAll(poll.nextOffsets());
            return poll;
        }

        @Override
        public void commit(Collection<PartitionOffset> offsets) {
            faults.at("before offsets");
            // After a truncation, an offset of an old leader epoch does not cover the new records below it.
            offsets.forEach(offset -> committed.put(
                    offset.partition(),
                    offset.leaderEpoch() == null
                            ? offset.next()
                            : Math.min(offset.next(), endOfEpoch(offset.partition(), offset.leaderEpoch()))));
            faults.at("after offsets");
        }

        @Override
        public void close() {}
    }
}
