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

    @Override
    public Poll poll(Duration wait) {
        ConsumerRecords<byte[], byte[]> records;
        try {
            records = consumer.poll(wait);
        } catch (KafkaException e) {
            throw kafka.failure(e);
        }
        List<Delivery> deliveries = new ArrayList<>(records.count());
        Map<Partition, Long> next = new HashMap<>();
        records.nextOffsets().forEach((from, offset) -> {
            Partition partition = new Partition(from.topic(), from.partition());
            EntityType type = requireNonNull(types.get(from.topic()));
            for (ConsumerRecord<byte[], byte[]> record : records.records(from)) {
                deliveries.add(new Delivery(partition, record.offset(), type, record.timestamp(), record.value()));
            }
            next.put(partition, offset.offset());
        });
        return new Poll(deliveries, next);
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

    private static TopicPartition partitionOf(Position position) {
        return new TopicPartition(
                position.partition().topic(), position.partition().number());
    }
}
