package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.backfill.audit.RedisKeySample;
import dev.openrec.backfill.audit.VerifyJob;
import dev.openrec.cli.command.ExitStatus;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.StreamSettings;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "verify", description = "Compare Redis with history, and exit 3 if a key is different or missing.")
public final class VerifyCommand extends RedisBatchCommand {
    @Option(
            names = "--sample",
            paramLabel = "SHARE",
            description =
                    "Check only this fraction of the keys, as in 1%%. Each run checks different keys, until all are covered.")
    @Nullable
    String sample;

    @Option(names = "--seed", paramLabel = "N", description = "Repeat the sample that had this seed.")
    @Nullable
    Long seed;

    @Option(names = "--repair", description = "Rewrite the keys that are different or missing.")
    boolean repair;

    @Option(names = "--prune", description = "Delete the keys and set members that history does not name.")
    boolean prune;

    @Option(
            names = "--save-extra",
            paramLabel = "FILE",
            description = "Save the users, items and set members that history does not name, as messages for import.")
    @Nullable
    String saveExtra;

    @Mixin
    SharedOptionMixins.Rate rate;

    @Override
    protected void run() throws IOException {
        RedisAuditRequest request = auditRequest(rate);
        double share = sample == null ? 1 : RedisKeySample.parseFraction(sample);
        Duration checkpointInterval = StreamSettings.flinkCheckpointInterval(settings());
        VerifyJob job = new VerifyJob(request, share, seed, repair, prune, saveExtra, checkpointInterval);
        if (job.writes()) {
            noteWritingRedis(request);
        } else {
            noteReadingRedis(request);
        }
        VerifyJob.Report report = job.run(clock(), console());
        print(new VerifyPrinter(job, report));
        exitStatus = job.leavesFaults(report) ? ExitStatus.CHECK_FAILED : ExitStatus.DONE;
    }
}
