package dev.openrec.stream.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.EntityType;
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
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;

/** Fetches the partitions' offset ranges through its own admin client, so a slow fetch of records never delays it. */
public final class StartAndEndOffsetFetcher implements AutoCloseable {
    private static final String TIMEOUT_MILLIS = "8000";
    private static final Duration CONFIG_CHECK_INTERVAL = Duration.ofMinutes(1);

    private final KafkaAddress kafka;
    private final Admin admin;
    private boolean configsDenied;
    private Set<String> compactedEventTopics = Set.of();
    private long nextConfigCheckNanos = System.nanoTime();

    public StartAndEndOffsetFetcher(KafkaAddress kafka) {
        this.kafka = kafka;
        Map<String, Object> settings =
                kafka.settings(Map.of(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, TIMEOUT_MILLIS));
        // A timeout on each call is not enough: describeTopics first describes the cluster, under this default timeout.
        settings.putIfAbsent(
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                settings.get(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG));
        this.admin = kafka.connect(() -> Admin.create(settings));
    }

    /** Returns the ranges of all configured topics. */
    public List<TopicConsumer.OffsetRange> all() {
        return of(kafka.topics().stream().map(SourceTopic::name).toList());
    }

    /** Fails if a topic does not exist. */
    public List<TopicConsumer.OffsetRange> of(Collection<String> topics) {
        Map<TopicPartition, String> topicIds = new LinkedHashMap<>();
        new TreeMap<>(admin.describeTopics(topics).topicNameValues()).forEach((name, future) -> {
            TopicDescription topic = await(future, name);
            topic.partitions()
                    .forEach(partition -> topicIds.put(
                            new TopicPartition(name, partition.partition()),
                            topic.topicId().toString()));
        });
        ListOffsetsResult starts = offsets(topicIds.keySet(), OffsetSpec.earliest(), IsolationLevel.READ_COMMITTED);
        ListOffsetsResult highWatermarks =
                offsets(topicIds.keySet(), OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
        // The last stable offsets are fetched after the high watermarks. A last stable offset below its high watermark
        // then always means an open transaction.
        await(highWatermarks.all(), null);
        ListOffsetsResult ends = offsets(topicIds.keySet(), OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
        if (System.nanoTime() - nextConfigCheckNanos >= 0) {
            compactedEventTopics = kafka.topics().stream()
                    .filter(topic -> topic.type() == EntityType.EVENT && topics.contains(topic.name()))
                    .map(SourceTopic::name)
                    .filter(this::isCompacted)
                    .collect(Collectors.toSet());
            nextConfigCheckNanos = System.nanoTime() + CONFIG_CHECK_INTERVAL.toNanos();
        }
        List<TopicConsumer.OffsetRange> ranges = new ArrayList<>();
        topicIds.forEach((partition, topicId) -> {
            ListOffsetsResult.ListOffsetsResultInfo latest = await(highWatermarks.partitionResult(partition), null);
            long end = await(ends.partitionResult(partition), null).offset();
            ranges.add(new TopicConsumer.OffsetRange(
                    new KafkaPartition(partition.topic(), partition.partition()),
                    topicId,
                    await(starts.partitionResult(partition), null).offset(),
                    end,
                    Math.max(end, latest.offset()),
                    latest.leaderEpoch().orElse(null),
                    compactedEventTopics.contains(partition.topic())));
        });
        return ranges;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    /** A client that may not read the configuration assumes that the topic is not compacted, and does not ask again. */
    private boolean isCompacted(String topic) {
        if (configsDenied) {
            return false;
        }
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        try {
            Config config = admin.describeConfigs(List.of(resource))
                    .all()
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join()
                    .get(resource);
            ConfigEntry policy = requireNonNull(config).get(TopicConfig.CLEANUP_POLICY_CONFIG);
            return policy != null && String.valueOf(policy.value()).contains(TopicConfig.CLEANUP_POLICY_COMPACT);
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            if (cause instanceof AuthorizationException || cause instanceof UnsupportedVersionException) {
                configsDenied = true;
                return false;
            }
            throw kafka.failure(cause);
        }
    }

    private ListOffsetsResult offsets(Set<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        return admin.listOffsets(
                partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> which)),
                new ListOffsetsOptions(isolation));
    }

    /**
     * Pass {@code topic} only if an "unknown topic" error means that the topic is missing. In other calls, that error
     * may mean that a partition is moving between brokers.
     */
    private <T> T await(KafkaFuture<T> future, @Nullable String topic) {
        try {
            return future.toCompletionStage().toCompletableFuture().join();
        } catch (CompletionException e) {
            Throwable cause = requireNonNullElse(e.getCause(), e);
            if (topic != null
                    && (cause instanceof UnknownTopicOrPartitionException || cause instanceof InvalidTopicException)) {
                throw new MissingTopicException(kafka, topic);
            }
            throw kafka.failure(cause);
        }
    }
}
