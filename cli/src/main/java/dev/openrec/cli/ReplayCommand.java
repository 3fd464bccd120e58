package dev.openrec.cli;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.ReplaySummary;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Location;
import dev.openrec.stream.replay.Replay;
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
final class ReplayCommand implements Callable<Integer> {
    @ParentCommand
    Openrec openrec;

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
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        if (rate != null && !(rate > 0)) {
            throw new UsageException("--rate must be above 0.");
        }
        Console console = openrec.console;
        ReplayRequest request = new ReplayRequest(
                Location.parse(source),
                entity,
                kafka.required(common.settings(openrec), console),
                requireNonNullElse(rate, 0.0),
                shiftToNow);
        console.note("Reading " + request.source() + "; writing " + request.kafka());
        Replay replay = new Replay(request, openrec.surroundings.clock(), console);
        Replay.Plan plan = replay.plan();
        if (!dryRun) {
            replay.send(plan);
        }
        console.print(new ReplaySummary(plan, shiftToNow, dryRun), json);
        return Openrec.DONE;
    }
}
