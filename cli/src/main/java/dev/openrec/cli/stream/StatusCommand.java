package dev.openrec.cli.stream;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.core.OutageException;
import dev.openrec.core.UsageException;
import dev.openrec.stream.StreamStatus;
import dev.openrec.stream.kafka.KafkaAddress;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Show how the stream is doing: lag, last checkpoint, rejected records.")
public final class StatusCommand extends BaseCommand {
    @Mixin
    KafkaOption kafka;

    @Option(names = "--check", description = "Exit 3 if a limit is exceeded.")
    boolean check;

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            description = "The limit for the last checkpoint's age, and for a pause, as in 90s or 2h. Default: 5m")
    String maxAge = "5m";

    @Option(names = "--max-lag", paramLabel = "N", description = "The limit for records not yet read.")
    @Nullable
    Long maxLag;

    @Option(
            names = "--max-rejected",
            paramLabel = "N",
            description =
                    "The limit for records rejected in the last day. Default: 1%% of the last hour's records, once 100 are rejected.")
    @Nullable
    Long maxRejected;

    @Override
    protected void run() throws IOException {
        if (!check && (isGiven("--max-age") || maxLag != null || maxRejected != null)) {
            throw new UsageException("--max-age, --max-lag and --max-rejected need --check.");
        }
        if ((maxLag != null && maxLag < 0) || (maxRejected != null && maxRejected < 0)) {
            throw new UsageException("--max-lag and --max-rejected cannot be negative.");
        }
        var limits = new StreamStatus.Limits(ArgumentParsers.duration("--max-age", maxAge), maxLag, maxRejected);
        KafkaAddress brokers = kafka.resolve(settings(), console()).orElse(null);
        note("Reading " + data().root() + (brokers == null ? "" : " and " + brokers));
        StreamStatus status = StreamStatus.read(data(), clock().instant());
        try {
            status = brokers == null ? status : status.withLagIn(brokers);
        } catch (OutageException e) {
            print(StatusPrinter.withoutKafka(status));
            throw e;
        }
        List<String> limitsPassed = check ? status.violationsOf(limits) : List.of();
        print(new StatusPrinter(status, brokers != null, limitsPassed));
        exitStatus = limitsPassed.isEmpty() ? ExitStatus.DONE : ExitStatus.CHECK_FAILED;
    }
}
