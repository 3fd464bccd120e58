package dev.openrec.stream.source;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers what the topics hold. It creates none, and has connections of its own, so no fetch delays it. */
public final class KafkaRanges implements AutoCloseable {
    private static final String TIMEOUT_MILLIS = "8000";

    private final KafkaAddress kafka;
    private final Admin admin;

    public KafkaRanges(KafkaAddress kafka) {
        this.kafka = kafka;
        Map<String, Object> settings =
                kafka.settings(Map.of(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS));
        // A timeout on the call is not enough: describing topics first describes the cluster, under this default.
        settings.putIfAbsent(
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                settings.get(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG));
        this.admin = kafka.connect(() -> Admin.create(settings));
    }

    /** Of every topic that the address names. */
    public List<Topics.Range> all() {
        return of(kafka.topics().values());
    }

    /** Fails if a topic does not exist. */
    public List<Topics.Range> of(Collection<String> topics) {
        Map<TopicPartition, String> topicIds = new LinkedHashMap<>();
        new TreeMap<>(admin.describeTopics(topics).topicNameValues()).forEach((name, answer) -> {
            TopicDescription topic = await(answer, name);
            topic.partitions()
                    .forEach(partition -> topicIds.put(
                            new TopicPartition(name, partition.partition()),
                            topic.topicId().toString()));
        });
        ListOffsetsResult starts = offsets(topicIds.keySet(), OffsetSpec.earliest());
        ListOffsetsResult ends = offsets(topicIds.keySet(), OffsetSpec.latest());
        List<Topics.Range> ranges = new ArrayList<>();
        topicIds.forEach((partition, topicId) -> ranges.add(new Topics.Range(
                new Partition(partition.topic(), partition.partition()),
                topicId,
                await(starts.partitionResult(partition), null).offset(),
                await(ends.partitionResult(partition), null).offset())));
        return ranges;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private ListOffsetsResult offsets(Set<TopicPartition> partitions, OffsetSpec which) {
        return admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which)),
                new ListOffsetsOptions(IsolationLevel.READ_COMMITTED));
    }

    /** {@code topic} is given where an unknown topic means that there is none, not that a partition is on the move. */
    private <T> T await(KafkaFuture<T> answer, @Nullable String topic) {
        try {
            return answer.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            if (topic != null
                    && (cause instanceof UnknownTopicOrPartitionException || cause instanceof InvalidTopicException)) {
                throw new OpenrecException(
                        kafka + " has no topic " + Text.quote(topic) + ", and openrec creates none."
                                + " Create it, or set kafka.user.topic, kafka.item.topic and kafka.event.topic (empty for none).");
            }
            throw kafka.failure(cause);
        }
    }
}
