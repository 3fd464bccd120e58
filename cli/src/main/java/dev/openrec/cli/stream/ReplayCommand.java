package dev.openrec.cli.stream;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.replay.KafkaReplayJob;
import dev.openrec.stream.replay.ReplayRequest;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "replay", description = "Send JSON lines or history to the Kafka topics.")
public final class ReplayCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Parameters(
            paramLabel = "FILE-or-DIR",
            description = "A file of messages, a history or data folder, or any part of one.")
    String source = "";

    @Mixin
    KafkaOption kafka;

    @Option(names = "--rate", paramLabel = "N", order = 2, description = "At most this many messages a second.")
    @Nullable
    Double rate;

    @Option(
            names = "--shift-to-now",
            order = 3,
            description = "Move every time by the same amount, so that the newest event is now.")
    boolean shiftToNow;

    @Option(
            names = "--entity",
            paramLabel = "user|item|event",
            order = 4,
            description = "What bare messages are, outside a history folder. Default: event")
    EntityType entity = EntityType.EVENT;

    @Option(names = "--dry-run", order = 5, description = "Check the files and the topics, and send nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 6, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        if (rate != null && !(rate > 0)) {
            throw new UsageException("--rate must be above 0.");
        }
        ConsolePrinter console = openrec.console;
        ReplayRequest request = new ReplayRequest(
                FileLocation.parse(source),
                entity,
                kafka.required(common.settings(openrec), console),
                requireNonNullElse(rate, 0.0),
                shiftToNow);
        console.note("Reading " + request.source() + "; writing " + request.kafka());
        KafkaReplayJob replay = new KafkaReplayJob(request, openrec.surroundings.clock(), console);
        KafkaReplayJob.ReplayPlan plan = replay.plan();
        if (!dryRun) {
            replay.send(plan);
        }
        console.print(new ReplayOutput(plan, shiftToNow, dryRun), json);
        return OpenrecCommand.DONE;
    }
}
