package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer whose partitions are assigned, not subscribed: the lease, not the group, keeps a second copy out. */
public final class KafkaTopicClient implements TopicClient {
    private static final int POLL_BYTES = 1 << 20;
    private static final int RECORD_BYTES = 200;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration VALIDATION_TIMEOUT = Duration.ofSeconds(8);

    private final KafkaAddress kafka;
    private final Predicate<KafkaPartition> isVisible;
    private final Map<String, EntityType> types = new HashMap<>();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final OffsetRangeFetcher ranges;

    /** The offsets that the caller knows the consumer to be at. */
    private final Map<TopicPartition, Long> reported = new HashMap<>();

    public KafkaTopicClient(KafkaAddress kafka) {
        this(kafka, partition -> true);
    }

    /** Creates a client that sees only some partitions, for one of several parallel readers. */
    public KafkaTopicClient(KafkaAddress kafka, Predicate<KafkaPartition> isVisible) {
        this.kafka = kafka;
        this.isVisible = isVisible;
        kafka.topics().forEach((type, topic) -> types.put(topic, type));
        consumer = newConsumer();
        try {
            ranges = new OffsetRangeFetcher(kafka);
        } catch (OpenrecException e) {
            consumer.close();
            throw e;
        }
    }

    @Override
    public List<OffsetRange> ranges() {
        return ranges.all().stream()
                .filter(range -> isVisible.test(range.partition()))
                .toList();
    }

    /** A consumer validates a position that has a leader epoch before it reports that position. */
    @Override
    public Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> positions) {
        Map<KafkaPartition, EpochOffset> found = new HashMap<>();
        Set<TopicPartition> unchecked =
                positions.stream().map(KafkaTopicClient::partitionOf).collect(Collectors.toCollection(HashSet::new));
        KafkaConsumer<byte[], byte[]> checker = newConsumer();
        try {
            checker.assign(unchecked);
            // The consumer skips the validation while it does not know a partition's leader. This call looks the
            // leaders up.
            checker.endOffsets(unchecked, VALIDATION_TIMEOUT);
            positions.forEach(position -> checker.seek(partitionOf(position), offsetOf(position)));
            while (!unchecked.isEmpty()) {
                TopicPartition next = unchecked.iterator().next();
                try {
                    checker.position(next, VALIDATION_TIMEOUT);
                    unchecked.remove(next);
                } catch (LogTruncationException e) {
                    for (TopicPartition truncated : e.partitions()) {
                        OffsetAndMetadata divergence = e.divergentOffsets().get(truncated);
                        found.put(
                                partitionOf(truncated),
                                divergence == null ? new EpochOffset(0, null) : epochOffsetOf(divergence));
                        checker.seek(truncated, 0);
                        unchecked.remove(truncated);
                    }
                }
            }
            return found;
        } catch (KafkaException e) {
            throw kafka.failure(e);
        } finally {
            checker.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    @Override
    public void assign(Collection<PartitionOffset> positions) {
        consumer.assign(positions.stream().map(KafkaTopicClient::partitionOf).toList());
        reported.clear();
        for (PartitionOffset position : positions) {
            consumer.seek(partitionOf(position), offsetOf(position));
            reported.put(partitionOf(position), position.next());
        }
    }

    /** The consumer limits a poll only by count, and compressed records can be huge. So it is asked for a few at a time. */
    @Override
    public PollResult poll(Duration wait) {
        PollResult poll = new PollResult(new ArrayList<>(), new HashMap<>());
        // A reader may have no partition, and Kafka's consumer refuses to poll without one.
        long bytes = reported.isEmpty() ? 0 : addTo(poll, wait);
        for (long more = bytes; more > 0 && bytes < POLL_BYTES; bytes += more) {
            more = addTo(poll, Duration.ZERO);
        }
        addUnreportedOffsets(poll);
        return poll;
    }

    @Override
    public void commit(Collection<PartitionOffset> positions) {
        try {
            consumer.commitSync(
                    positions.stream()
                            .collect(Collectors.toMap(KafkaTopicClient::partitionOf, KafkaTopicClient::offsetOf)),
                    COMMIT_TIMEOUT);
        } catch (CommitFailedException e) {
            throw new OutageException("The consumer group " + kafka.groupId() + " is in use by another job");
        } catch (TimeoutException e) {
            throw new OutageException("Kafka did not take the offsets of the group " + kafka.groupId() + " in time");
        } catch (KafkaException e) {
            throw new OutageException("Cannot commit offsets to the group " + kafka.groupId(), e);
        }
    }

    @Override
    public void close() {
        try (ranges) {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    /** Returns roughly what the new records take in memory. */
    private long addTo(PollResult poll, Duration wait) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(wait);
        } catch (KafkaException e) {
            throw kafka.failure(e);
        }
        long bytes = 0;
        for (TopicPartition from : records.partitions()) {
            KafkaPartition partition = partitionOf(from);
            EntityType type = requireNonNull(types.get(partition.topic()));
            for (ConsumerRecord<byte[], byte[]> record : records.records(from)) {
                poll.records()
                        .add(new TopicRecord(
                                partition,
                                record.offset(),
                                record.leaderEpoch().orElse(null),
                                type,
                                record.timestamp(),
                                record.value()));
                bytes += RECORD_BYTES + (record.value() == null ? 0 : record.value().length);
            }
        }
        records.nextOffsets().forEach((from, next) -> {
            poll.nextOffsets().put(partitionOf(from), epochOffsetOf(next));
            reported.put(from, next.offset());
        });
        return bytes;
    }

    /** An interceptor that builds the records anew, as OpenTelemetry's does, drops their next offsets. The consumer still has them. */
    private void addUnreportedOffsets(PollResult poll) {
        reported.replaceAll((partition, known) -> {
            try {
                long position = consumer.position(partition, Duration.ZERO);
                if (position > known) {
                    poll.nextOffsets().put(partitionOf(partition), new EpochOffset(position, null));
                }
                return position;
            } catch (TimeoutException beingValidated) {
                return known;
            } catch (KafkaException e) {
                throw kafka.failure(e);
            }
        });
    }

    private KafkaConsumer<byte[], byte[]> newConsumer() {
        return kafka.connect(() -> new KafkaConsumer<>(
                kafka.consumerSettings(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    private static OffsetAndMetadata offsetOf(PartitionOffset position) {
        return new OffsetAndMetadata(position.next(), Optional.ofNullable(position.leaderEpoch()), "");
    }

    private static EpochOffset epochOffsetOf(OffsetAndMetadata offset) {
        return new EpochOffset(offset.offset(), offset.leaderEpoch().orElse(null));
    }

    private static KafkaPartition partitionOf(TopicPartition partition) {
        return new KafkaPartition(partition.topic(), partition.partition());
    }

    private static TopicPartition partitionOf(PartitionOffset position) {
        return new TopicPartition(
                position.partition().topic(), position.partition().number());
    }
}
