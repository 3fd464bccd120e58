package dev.openrec.cli.stream;

import dev.openrec.cli.settings.KafkaSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.stream.kafka.KafkaAddress;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that names Kafka. */
final class KafkaOption {
    @Option(names = "--kafka", paramLabel = "HOST:PORT", description = "Kafka's brokers, joined by commas.")
    @Nullable
    String servers;

    Optional<KafkaAddress> resolve(Settings settings, ProgressListener progress) {
        Optional<KafkaAddress> kafka = KafkaSettings.address(settings.withFlag(Setting.KAFKA_SERVERS, servers));
        for (String key : kafka.map(KafkaAddress::unknownSettings).orElse(List.of())) {
            progress.warn("Kafka's clients do not know the setting " + Strings.quote(key) + "; it is passed on.");
        }
        return kafka;
    }

    KafkaAddress resolveRequired(Settings settings, ProgressListener progress) {
        return resolve(settings, progress)
                .orElseThrow(() -> new UsageException("Name Kafka with --kafka HOST:PORT or kafka.servers."));
    }

    /** Also reads and compiles the topics' mappings, so that their mistakes are found before any record is read. */
    KafkaAddress resolveWithMappings(Settings settings, ProgressListener progress) {
        resolveRequired(settings, progress);
        KafkaAddress kafka = KafkaSettings.addressWithMappings(settings).orElseThrow();
        kafka.newMappers();
        return kafka;
    }
}
