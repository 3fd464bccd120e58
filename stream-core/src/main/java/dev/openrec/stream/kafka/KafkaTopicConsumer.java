package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.mapping.KafkaRecordMapper;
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
import org.jspecify.annotations.Nullable;

/**
 * Reads the topics from real brokers. It assigns partitions to itself instead of subscribing, since the lease of the
 * data folder, not the consumer group, keeps a second stream out.
 */
public final class KafkaTopicConsumer implements TopicConsumer {
    private static final int MAX_POLL_BYTES = 1 << 20;
    private static final int RECORD_OVERHEAD_BYTES = 200;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);
    private static final Duration VALIDATION_TIMEOUT = Duration.ofSeconds(8);

    private final KafkaAddress kafka;
    private final Predicate<KafkaPartition> isVisible;
    private final Map<String, EntityType> types = new HashMap<>();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final StartAndEndOffsetFetcher ranges;

    /** For each assigned partition, the next offset that {@link #poll} last reported to the caller. */
    private final Map<TopicPartition, Long> reported = new HashMap<>();

    /** The mappings are compiled when the first record arrives, since some consumers only look offsets up. */
    private @Nullable Map<String, KafkaRecordMapper> mappers;

    public KafkaTopicConsumer(KafkaAddress kafka) {
        this(kafka, partition -> true);
    }

    /** Creates a client that sees only some partitions, for one of several parallel readers. */
    public KafkaTopicConsumer(KafkaAddress kafka, Predicate<KafkaPartition> isVisible) {
        this.kafka = kafka;
        this.isVisible = isVisible;
        kafka.topics().forEach(topic -> types.put(topic.name(), topic.type()));
        consumer = newConsumer();
        try {
            ranges = new StartAndEndOffsetFetcher(kafka);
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

    /** Relies on Kafka's consumer, which validates an offset with a leader epoch when it is asked for its position. */
    @Override
    public Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> offsets) {
        Map<KafkaPartition, EpochOffset> found = new HashMap<>();
        Set<TopicPartition> unchecked =
                offsets.stream().map(KafkaTopicConsumer::partitionOf).collect(Collectors.toCollection(HashSet::new));
        KafkaConsumer<byte[], byte[]> checker = newConsumer();
        try {
            checker.assign(unchecked);
            // The consumer skips the validation while it does not know a partition's leader. This call looks the
            // leaders up.
            checker.endOffsets(unchecked, VALIDATION_TIMEOUT);
            offsets.forEach(offset -> checker.seek(partitionOf(offset), offsetOf(offset)));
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
    public void assign(Collection<PartitionOffset> offsets) {
        consumer.assign(offsets.stream().map(KafkaTopicConsumer::partitionOf).toList());
        reported.clear();
        for (PartitionOffset offset : offsets) {
            consumer.seek(partitionOf(offset), offsetOf(offset));
            reported.put(partitionOf(offset), offset.next());
        }
    }

    /** Kafka's consumer limits a poll only by count, and records can be huge. So this polls for a few at a time. */
    @Override
    public PollResult poll(Duration timeout) {
        PollResult poll = new PollResult(new ArrayList<>(), new HashMap<>());
        // A reader may have no partition, and Kafka's consumer refuses to poll without one.
        long bytes = reported.isEmpty() ? 0 : addTo(poll, timeout);
        for (long more = bytes; more > 0 && bytes < MAX_POLL_BYTES; bytes += more) {
            more = addTo(poll, Duration.ZERO);
        }
        addUnreportedOffsets(poll);
        return poll;
    }

    @Override
    public void commit(Collection<PartitionOffset> offsets) {
        try {
            consumer.commitSync(
                    offsets.stream()
                            .collect(Collectors.toMap(KafkaTopicConsumer::partitionOf, KafkaTopicConsumer::offsetOf)),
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

    /** Polls once, and returns the approximate heap size of the new records. */
    private long addTo(PollResult poll, Duration timeout) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(timeout);
        } catch (KafkaException e) {
            throw kafka.failure(e);
        }
        long bytes = 0;
        for (TopicPartition from : records.partitions()) {
            KafkaPartition partition = partitionOf(from);
            EntityType type = requireNonNull(types.get(partition.topic()));
            KafkaRecordMapper mapper = mapperOf(partition.topic());
            for (ConsumerRecord<byte[], byte[]> record : records.records(from)) {
                poll.records()
                        .add(new TopicRecord(
                                partition,
                                record.offset(),
                                record.leaderEpoch().orElse(null),
                                type,
                                record.timestamp(),
                                record.value(),
                                mapper == null ? null : mappedInput(mapper, record)));
                bytes += RECORD_OVERHEAD_BYTES
                        + (record.value() == null ? 0 : record.value().length)
                        + Math.max(0, record.serializedKeySize());
            }
        }
        records.nextOffsets().forEach((from, next) -> {
            poll.nextOffsets().put(partitionOf(from), epochOffsetOf(next));
            reported.put(from, next.offset());
        });
        return bytes;
    }

    private @Nullable KafkaRecordMapper mapperOf(String topic) {
        if (mappers == null) {
            mappers = kafka.newMappers();
        }
        return mappers.get(topic);
    }

    /** Schemas are fetched as part of the poll, so that a registry that is down fails the poll before any offset moves. */
    private static MappedInput mappedInput(KafkaRecordMapper mapper, ConsumerRecord<byte[], byte[]> record) {
        mapper.loadSchemas(record.key(), record.value());
        Map<String, String> headers = new HashMap<>();
        record.headers()
                .forEach(header -> headers.put(
                        header.key(), header.value() == null ? "" : Strings.decodeOrBase64(header.value())));
        return new MappedInput(mapper, record.key(), headers, null);
    }

    /**
     * An interceptor that rebuilds the polled records, as OpenTelemetry's does, drops their next offsets. This method
     * recovers those offsets from the consumer's positions.
     */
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

    private static OffsetAndMetadata offsetOf(PartitionOffset offset) {
        return new OffsetAndMetadata(offset.next(), Optional.ofNullable(offset.leaderEpoch()), "");
    }

    private static EpochOffset epochOffsetOf(OffsetAndMetadata offset) {
        return new EpochOffset(offset.offset(), offset.leaderEpoch().orElse(null));
    }

    private static KafkaPartition partitionOf(TopicPartition partition) {
        return new KafkaPartition(partition.topic(), partition.partition());
    }

    private static TopicPartition partitionOf(PartitionOffset offset) {
        return new TopicPartition(offset.partition().topic(), offset.partition().number());
    }
}
