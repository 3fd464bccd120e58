package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.KeySample;
import dev.openrec.backfill.audit.VerifyJob;
import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StreamSettings;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "verify", description = "Compare Redis with history, and exit 3 if a key is different or missing.")
public final class VerifyCommand implements Callable<Integer> {
    @ParentCommand
    OpenrecCommand openrec;

    @Option(
            names = "--sample",
            paramLabel = "SHARE",
            order = 1,
            description =
                    "Only this share of the keys, as in 1%%. Each run takes the next share, until all are covered.")
    @Nullable
    String sample;

    @Option(names = "--seed", paramLabel = "N", order = 1, description = "Repeat the sample that had this seed.")
    @Nullable
    Long seed;

    @Option(names = "--repair", order = 2, description = "Write what is different or missing.")
    boolean repair;

    @Option(names = "--prune", order = 3, description = "Delete the keys and set members that history does not name.")
    boolean prune;

    @Option(
            names = "--save-extra",
            paramLabel = "FILE",
            order = 4,
            description = "Write those users, items and set members to a file, as messages that import takes.")
    @Nullable
    String saveExtra;

    @Mixin
    RedisAuditOptions audit;

    @Override
    public Integer call() throws IOException {
        Settings settings = audit.batch.settings(openrec);
        VerifyJob job = new VerifyJob(
                audit.request(settings, openrec),
                sample == null ? 1 : KeySample.parseFraction(sample),
                seed,
                repair,
                prune,
                saveExtra,
                StreamSettings.checkpointInterval(settings, true));
        ConsolePrinter console = openrec.console;
        console.note(BatchPhrases.places(job.request(), job.writes()));
        VerifyJob.Report report = job.run(openrec.surroundings.clock(), console);
        console.print(new VerifyOutput(job, report), audit.batch.json);
        return job.leavesFaults(report) ? OpenrecCommand.CHECK_FAILED : OpenrecCommand.DONE;
    }
}
