package dev.openrec.cli;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.settings.Places;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Text;
import dev.openrec.stream.source.KafkaAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flag that names Kafka. */
final class KafkaOption {
    @Option(names = "--kafka", paramLabel = "HOST:PORT", order = 1, description = "Kafka's brokers, joined by commas.")
    @Nullable
    String servers;

    Optional<KafkaAddress> ifNamed(Settings settings, Console console) {
        Optional<KafkaAddress> kafka = Places.kafka(settings.withFlag(Setting.KAFKA_SERVERS, servers));
        kafka.stream()
                .flatMap(named -> named.unknownSettings().stream())
                .forEach(key -> console.note(
                        "Kafka's clients do not know the setting " + Text.quote(key) + "; it is passed on."));
        return kafka;
    }

    KafkaAddress required(Settings settings, Console console) {
        return ifNamed(settings, console)
                .orElseThrow(() -> new UsageException("Name Kafka with --kafka HOST:PORT or kafka.servers."));
    }
}
