package dev.openrec.cli.settings;

import static dev.openrec.cli.settings.ArgumentParsers.require;

import dev.openrec.client.connection.ClientTlsConfig;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.mapping.MappingFile;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.SchemaRegistryAddress;
import dev.openrec.stream.kafka.SourceTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the settings of Kafka's topics, their mappings and the schema registry. */
public final class KafkaSettings {
    private static final Pattern TOPIC_AND_FILE = Pattern.compile("([\\w.-]+)\\s*=\\s*(.+)");

    private KafkaSettings() {}

    /** Returns the address for a command that maps no records. Such a command works without the mappings' files. */
    public static Optional<KafkaAddress> address(Settings settings) {
        return address(settings, MappingFile::unread, null);
    }

    /** Also reads the mappings' files and the registry's settings. */
    public static Optional<KafkaAddress> addressWithMappings(Settings settings) {
        return address(settings, MappingFile::read, registry(settings).orElse(null));
    }

    public static Optional<SchemaRegistryAddress> registry(Settings settings) {
        return settings.find(Setting.REGISTRY_URL).map(url -> {
            // The message leaves out the URL, which may hold a password.
            require(
                    url.matches("https?://([A-Za-z0-9.-]+|\\[[0-9a-fA-F:]+])(:\\d{1,5})?(/[\\w./~:-]*)?"),
                    "kafka.schema-registry.url must be one URL, such as https://HOST:8081. A login goes in kafka.schema-registry.user and kafka.schema-registry.password.");
            Optional<String> user = settings.find(Setting.REGISTRY_USER);
            Optional<String> password = settings.password(Setting.REGISTRY_PASSWORD);
            require(
                    user.isPresent() == password.isPresent(),
                    "kafka.schema-registry.user and kafka.schema-registry.password must be set together.");
            return new SchemaRegistryAddress(
                    url,
                    user.map(name -> name + ":" + password.orElseThrow()).orElse(null),
                    settings.withTlsFiles(
                            ClientTlsConfig.DEFAULT,
                            Setting.REGISTRY_TLS_CA_FILE,
                            Setting.REGISTRY_TLS_KEYSTORE,
                            Setting.REGISTRY_TLS_KEYSTORE_PASSWORD));
        });
    }

    private static Optional<KafkaAddress> address(
            Settings settings, Function<String, MappingFile> reader, @Nullable SchemaRegistryAddress registry) {
        return settings.find(Setting.KAFKA_SERVERS)
                .map(brokers -> new KafkaAddress(
                        brokers,
                        EntityType.ALL.stream()
                                .flatMap(type -> topicsOf(type, settings, reader).stream())
                                .toList(),
                        settings.get(Setting.KAFKA_GROUP),
                        settings.kafkaClient(),
                        registry));
    }

    /** The mapping setting is one file for all the topics, or a list of {@code TOPIC=FILE}. */
    private static List<SourceTopic> topicsOf(
            EntityType type, Settings settings, Function<String, MappingFile> reader) {
        Setting<String> topics = switch (type) {
            case USER -> Setting.KAFKA_USER_TOPIC;
            case ITEM -> Setting.KAFKA_ITEM_TOPIC;
            case EVENT -> Setting.KAFKA_EVENT_TOPIC;
        };
        Setting<String> mappings = switch (type) {
            case USER -> Setting.KAFKA_USER_MAPPING;
            case ITEM -> Setting.KAFKA_ITEM_MAPPING;
            case EVENT -> Setting.KAFKA_EVENT_MAPPING;
        };
        List<String> names = split(settings.get(topics));
        List<String> entries = split(settings.get(mappings));
        require(entries.isEmpty() || !names.isEmpty(), mappings.key() + " is set, but " + topics.key() + " is empty.");
        Map<String, MappingFile> files = new HashMap<>();
        for (String entry : entries) {
            Matcher pair = TOPIC_AND_FILE.matcher(entry);
            boolean isForOneTopic = pair.matches();
            require(
                    isForOneTopic || entries.size() == 1,
                    mappings.key() + " takes one FILE, or TOPIC=FILE for each topic that has a mapping.");
            MappingFile file = reader.apply(isForOneTopic ? pair.group(2) : entry);
            for (String topic : isForOneTopic ? List.of(pair.group(1)) : names) {
                require(
                        names.contains(topic),
                        mappings.key() + " names the topic " + Strings.quote(topic) + ", which " + topics.key()
                                + " lacks.");
                require(files.put(topic, file) == null, "The topic " + Strings.quote(topic) + " is named twice.");
            }
        }
        return names.stream()
                .map(name -> new SourceTopic(name, type, files.get(name)))
                .toList();
    }

    private static List<String> split(String list) {
        return Stream.of(list.split(","))
                .map(String::strip)
                .filter(entry -> !entry.isEmpty())
                .toList();
    }
}
