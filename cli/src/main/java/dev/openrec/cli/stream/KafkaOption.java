package dev.openrec.cli.stream;

import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.stream.kafka.KafkaAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that names Kafka. */
final class KafkaOption {
    @Option(names = "--kafka", paramLabel = "HOST:PORT", order = 1, description = "Kafka's brokers, joined by commas.")
    @Nullable
    String servers;

    Optional<KafkaAddress> ifNamed(Settings settings, ConsolePrinter console) {
        Optional<KafkaAddress> kafka = StoreSettings.kafka(settings.withFlag(Setting.KAFKA_SERVERS, servers));
        kafka.stream()
                .flatMap(named -> named.unknownSettings().stream())
                .forEach(key -> console.note(
                        "Kafka's clients do not know the setting " + Strings.quote(key) + "; it is passed on."));
        return kafka;
    }

    KafkaAddress required(Settings settings, ConsolePrinter console) {
        return ifNamed(settings, console)
                .orElseThrow(() -> new UsageException("Name Kafka with --kafka HOST:PORT or kafka.servers."));
    }
}
