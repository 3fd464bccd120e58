package dev.openrec.stream.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A consumer whose partitions are assigned, not subscribed: the lease, not the group, keeps a second copy out. */
public final class KafkaTopics implements Topics {
    private static final int POLL_BYTES = 1 << 20;
    private static final int RECORD_BYTES = 200;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(5);

    private final KafkaAddress kafka;
    private final Map<String, EntityType> types = new HashMap<>();
    private final KafkaConsumer<byte[], byte[]> consumer;
    private final KafkaRanges ranges;

    public KafkaTopics(KafkaAddress kafka) {
        this.kafka = kafka;
        kafka.topics().forEach((type, topic) -> types.put(topic, type));
        consumer = kafka.connect(() -> new KafkaConsumer<>(
                kafka.consumerSettings(), new ByteArrayDeserializer(), new ByteArrayDeserializer()));
        try {
            ranges = new KafkaRanges(kafka);
        } catch (OpenrecException e) {
            consumer.close();
            throw e;
        }
    }

    @Override
    public List<Range> ranges() {
        return ranges.all();
    }

    @Override
    public void assign(Collection<Position> positions) {
        consumer.assign(positions.stream().map(KafkaTopics::partitionOf).toList());
        positions.forEach(position -> consumer.seek(partitionOf(position), position.next()));
    }

    /** The consumer limits a poll only by count, and compressed records can be huge. So it is asked for a few at a time. */
    @Override
    public Poll poll(Duration wait) {
        Poll poll = new Poll(new ArrayList<>(), new HashMap<>());
        long bytes = addTo(poll, wait);
        for (long more = bytes; more > 0 && bytes < POLL_BYTES; bytes += more) {
            more = addTo(poll, Duration.ZERO);
        }
        return poll;
    }

    @Override
    public void commit(Collection<Position> positions) {
        try {
            consumer.commitSync(
                    positions.stream()
                            .collect(Collectors.toMap(
                                    KafkaTopics::partitionOf, position -> new OffsetAndMetadata(position.next()))),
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
    private long addTo(Poll poll, Duration wait) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(wait);
        } catch (KafkaException e) {
            throw kafka.failure(e);
        }
        long bytes = 0;
        for (Map.Entry<TopicPartition, OffsetAndMetadata> next :
                records.nextOffsets().entrySet()) {
            Partition partition =
                    new Partition(next.getKey().topic(), next.getKey().partition());
            EntityType type = requireNonNull(types.get(partition.topic()));
            for (ConsumerRecord<byte[], byte[]> record : records.records(next.getKey())) {
                poll.deliveries()
                        .add(new Delivery(partition, record.offset(), type, record.timestamp(), record.value()));
                bytes += RECORD_BYTES + record.serializedValueSize();
            }
            poll.next().put(partition, next.getValue().offset());
        }
        return bytes;
    }

    private static TopicPartition partitionOf(Position position) {
        return new TopicPartition(
                position.partition().topic(), position.partition().number());
    }
}
