package dev.openrec.cli.stream;

import static dev.openrec.cli.output.HumanReadableFormats.breakdown;
import static dev.openrec.cli.output.HumanReadableFormats.count;
import static dev.openrec.cli.output.HumanReadableFormats.number;
import static dev.openrec.cli.output.HumanReadableFormats.total;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.replay.KafkaReplayJob;
import dev.openrec.stream.replay.KafkaReplayRequest;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "replay", description = "Send JSON lines or history to the Kafka topics.")
public final class ReplayCommand extends BaseCommand {
    @Parameters(
            paramLabel = "FILE-or-DIR",
            description = "A file of messages, a history or data folder, or any part of one.")
    String source = "";

    @Mixin
    KafkaOption kafka;

    @Mixin
    SharedOptionMixins.Rate rate;

    @Option(
            names = "--shift-to-now",
            description = "Move every time by the same amount, so that the newest event is now.")
    boolean shiftToNow;

    @Option(
            names = "--entity",
            paramLabel = "user|item|event",
            description = "The type of messages that have no envelope and are outside a history folder. Default: event")
    EntityType entity = EntityType.EVENT;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        double perSecond = rate.perSecondOr(0);
        KafkaAddress brokers = kafka.resolveRequired(settings(), console());
        KafkaReplayRequest request =
                new KafkaReplayRequest(FileLocation.parse(source), entity, brokers, perSecond, shiftToNow);
        note("Reading " + request.source() + "; writing " + brokers);
        KafkaReplayJob replay = new KafkaReplayJob(request, clock(), console());
        KafkaReplayJob.ReplayPlan plan = replay.plan();
        if (!dryRun.enabled) {
            replay.send(plan);
        }
        print(new Output(
                dryRun.enabled,
                plan.files(),
                plan.lines(),
                plan.invalid(),
                plan.firstInvalid(),
                plan.shiftSeconds(),
                shiftToNow));
    }

    private record Output(
            boolean dryRun,
            int files,
            Map<String, Long> lines,
            long invalid,
            @Nullable String firstInvalid,
            long shiftSeconds,
            @JsonIgnore boolean shiftToNow)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            String verb = dryRun ? "Dry run: nothing was sent. A replay would send " : "Sent ";
            text.line(verb + count(total(lines), "line") + " from " + count(files, "file") + ".");
            text.row("Topics", breakdown(lines));
            if (shiftToNow) {
                String shift = "by " + count(shiftSeconds, "second");
                text.row("Shifted", shiftSeconds == 0 ? "not at all: no event is in the past" : shift);
            }
            if (invalid > 0) {
                text.row("Invalid", number(invalid) + " of them, which a stream sets aside, as in " + firstInvalid);
            }
        }
    }
}
