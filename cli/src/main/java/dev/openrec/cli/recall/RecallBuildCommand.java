package dev.openrec.cli.recall;

import static dev.openrec.cli.output.HumanReadableFormats.count;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.output.CommandResultPrinter;
import dev.openrec.cli.output.ConsoleTextBuilder;
import dev.openrec.cli.output.HistoryReadSummary;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.recall.build.RecallBuildJob;
import dev.openrec.recall.model.RecallBuildSettings;
import dev.openrec.recall.store.RecallBuildPublisher;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "build", description = "Compute similar and hot items from history, and publish them.")
final class RecallBuildCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.Redis redis;

    @Mixin
    SharedOptionMixins.Adopt adopt;

    @Mixin
    BatchInputOptions input;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        Settings settings = settings().withFlag(Setting.REDIS_URL, redis.url);
        BatchJobConfig source = input.resolve(settings, console());
        RecallBuildSettings rules = RecallSettings.buildRules(settings);
        RecallBuildPublisher publisher =
                RecallSettings.publisher(settings, source.history(), adopt.takeover(), console());
        String redisName = Objects.toString(redis.resolve(settings).orElse(null), null);
        String hbaseName = Objects.toString(publisher.hbase(), null);
        note("Reading " + source.history() + "; writing " + data().recall()
                + (redisName == null ? " (no Redis)" : " and " + redisName)
                + (hbaseName == null ? "" : " and " + hbaseName) + "; Spark on " + source.spark());
        StoreAddressFactory.noteIfHBaseLacksQuorum(settings, console());
        RecallBuildJob job = new RecallBuildJob(source, rules, publisher);
        if (dryRun.enabled) {
            HistoryReadSummary read = HistoryReadSummary.of(job.plan());
            print(new DryRunOutput(
                    /* dryRun= */ true,
                    source.history(),
                    read,
                    rules,
                    data().recall(),
                    redisName,
                    hbaseName,
                    publisher.i2iTable()));
        } else {
            print(RecallBuildPrinter.of(job.run(clock(), console())));
        }
    }

    private record DryRunOutput(
            boolean dryRun,
            FileLocation history,
            HistoryReadSummary read,
            RecallBuildSettings rules,
            FileLocation builds,
            @Nullable String redis,
            @Nullable String hbase,
            @JsonIgnore String i2iTable)
            implements CommandResultPrinter {
        @Override
        public void describe(ConsoleTextBuilder text) {
            text.line("Dry run: nothing was changed. A recall build would:");
            text.row("Read", read.describe());
            text.row(
                    "Compute",
                    "up to " + count(rules.neighbours(), "neighbour") + " for each item, and "
                            + count(rules.hotItems(), "hot item") + " for each scene");
            text.row("Write", "a build in " + builds);
            String sets = redis == null ? "to no Redis" : i2iTable + ": and hot: sets in " + redis;
            text.row("Publish", sets + (hbase == null ? "" : "; similarities in " + hbase));
        }
    }
}
