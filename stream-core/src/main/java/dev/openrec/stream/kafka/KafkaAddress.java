package dev.openrec.stream.kafka;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.core.UsageException;
import dev.openrec.ingest.avro.SchemaRegistryClient;
import dev.openrec.ingest.mapping.KafkaRecordMapper;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The brokers, topics and client settings of Kafka. {@link #toString} omits the settings, which may hold secrets.
 *
 * @param registry null if no schema registry is set
 * @param client settings for Kafka's clients, under Kafka's own names
 */
public record KafkaAddress(
        String servers,
        List<SourceTopic> topics,
        String groupId,
        Map<String, String> client,
        @Nullable SchemaRegistryAddress registry)
        implements Serializable {
    /** With any other value, the consumer could skip records or read those of aborted transactions. */
    private static final Map<String, String> REQUIRED_SETTINGS = Map.of(
            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none",
            ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
            ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");

    public KafkaAddress {
        if (topics.isEmpty()
                || topics.stream().map(SourceTopic::name).distinct().count() < topics.size()) {
            throw new UsageException(
                    "There must be a topic, and none may be named twice: users, items and events cannot share one.");
        }
        REQUIRED_SETTINGS.forEach((key, value) -> {
            if (!value.equalsIgnoreCase(client.getOrDefault(key, value))) {
                throw new UsageException("kafka.client." + key + " must be " + value
                        + ": otherwise records could be skipped, or counted though they were never committed.");
            }
        });
    }

    /** Compiles the mapping of each topic that has one. Fails if a mapping has a mistake, or needs a registry that is not set. */
    public Map<String, KafkaRecordMapper> newMappers() {
        SchemaRegistryClient schemas = registry == null ? null : registry.newClient();
        Map<String, KafkaRecordMapper> mappers = new HashMap<>();
        for (SourceTopic topic : topics) {
            if (topic.mapping() != null) {
                mappers.put(topic.name(), new KafkaRecordMapper(topic.mapping().compile(topic.type()), schemas, 0));
            }
        }
        return mappers;
    }

    /** Returns the settings that no Kafka client knows. A plug-in of the client may still use them. */
    public List<String> unknownSettings() {
        return client.keySet().stream()
                .filter(key -> Stream.of(
                                ConsumerConfig.configNames(),
                                ProducerConfig.configNames(),
                                AdminClientConfig.configNames())
                        .noneMatch(known -> known.contains(key)))
                .sorted()
                .toList();
    }

    Map<String, Object> consumerSettings() {
        Map<String, Object> settings =
                settings(Map.of(ConsumerConfig.GROUP_ID_CONFIG, groupId, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, "32"));
        settings.putAll(REQUIRED_SETTINGS);
        return settings;
    }

    /** Returns the user's settings, laid over the given defaults. */
    public Map<String, Object> settings(Map<String, String> defaults) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
        settings.put(ConsumerConfig.CLIENT_ID_CONFIG, "openrec");
        settings.put(ConsumerConfig.ENABLE_METRICS_PUSH_CONFIG, "false");
        settings.putAll(client);
        return settings;
    }

    /** Creates a client. A failed host lookup is an outage, and any other failure is a mistake in the settings. */
    public <T> T connect(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            if (String.valueOf(cause.getMessage()).startsWith("No resolvable bootstrap urls")) {
                throw new OutageException("Cannot reach " + this + ": no such host");
            }
            if (Stream.of(cause.getStackTrace())
                    .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
                // Kafka's own message quotes the token that it could not parse, which may be the password.
                throw new UsageException("kafka.client.sasl.jaas.config is malformed. It must look like:"
                        + " CLASS required username=\"NAME\" password=\"SECRET\";");
            }
            throw new UsageException(String.valueOf(OpenrecException.because("Kafka's client refuses its settings", e)
                    .getMessage()));
        }
    }

    /** Translates a failure of a Kafka client. A denied login or permission is fatal, and all else is an outage. */
    public OpenrecException failure(Throwable cause) {
        if (cause instanceof AuthenticationException || cause instanceof AuthorizationException) {
            return OpenrecException.because(this + " turned this client away (see the kafka.client.* settings)", cause);
        }
        if (cause instanceof LogTruncationException truncation) {
            return new OutageException(
                    this + " has truncated the log of " + truncation.partitions() + " below what was read");
        }
        return cause instanceof TimeoutException
                ? new OutageException("Cannot reach " + this + ": it does not answer")
                : new OutageException("Cannot use " + this, cause);
    }

    @Override
    public String toString() {
        return "Kafka at " + servers;
    }
}
