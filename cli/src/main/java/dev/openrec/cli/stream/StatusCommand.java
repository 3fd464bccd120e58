package dev.openrec.cli.stream;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.TimeArguments;
import dev.openrec.core.OutageException;
import dev.openrec.core.UsageException;
import dev.openrec.stream.StreamStatus;
import dev.openrec.stream.kafka.KafkaAddress;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "status", description = "Show how the stream is doing: lag, last checkpoint, rejected records.")
public final class StatusCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Mixin
    KafkaOption kafka;

    @Option(names = "--check", order = 2, description = "Exit 3 if a limit is passed.")
    boolean check;

    @Option(
            names = "--max-age",
            paramLabel = "TIME",
            order = 3,
            description = "The limit for the last checkpoint's age, and for a pause, as in 90s or 2h. Default: 5m")
    @Nullable
    String maxAge;

    @Option(names = "--max-lag", paramLabel = "N", order = 4, description = "The limit for records not yet read.")
    @Nullable
    Long maxLag;

    @Option(
            names = "--max-rejected",
            paramLabel = "N",
            order = 5,
            description =
                    "The limit for records rejected in the last day. Default: 1%% of the last hour's, from 100 on.")
    @Nullable
    Long maxRejected;

    @Option(names = "--json", order = 6, description = "Print the status as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (!check && (maxAge != null || maxLag != null || maxRejected != null)) {
            throw new UsageException("--max-age, --max-lag and --max-rejected need --check.");
        }
        if (requireNonNullElse(maxLag, 0L) < 0 || requireNonNullElse(maxRejected, 0L) < 0) {
            throw new UsageException("--max-lag and --max-rejected cannot be negative.");
        }
        StreamStatus.Limits limits = new StreamStatus.Limits(
                TimeArguments.span("--max-age", requireNonNullElse(maxAge, "5m")), maxLag, maxRejected);
        Settings settings = common.settings(openrec);
        ConsolePrinter console = openrec.console;
        KafkaAddress named = kafka.ifNamed(settings, console).orElse(null);
        console.note("Reading " + settings.data().root() + (named == null ? "" : " and " + named));
        Instant now = openrec.surroundings.clock().instant();
        StreamStatus status = StreamStatus.read(settings.data(), now);
        try {
            status = named == null ? status : status.withLagIn(named);
        } catch (OutageException e) {
            console.print(new StatusOutput(status, false, List.of()), json);
            throw e;
        }
        List<String> passed = check ? status.violationsOf(limits) : List.of();
        console.print(new StatusOutput(status, named != null, passed), json);
        return passed.isEmpty() ? OpenrecCommand.DONE : OpenrecCommand.CHECK_FAILED;
    }
}
