package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.AuditRequest;
import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.serving.NewItemsRule;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that {@code backfill} and {@code verify} share. */
final class RedisAuditOptions {
    @Option(names = "--rate", paramLabel = "N", order = 5, description = "At most this many writes a second.")
    double rate = Double.POSITIVE_INFINITY;

    @Mixin
    BatchJobOptions batch;

    AuditRequest request(OpenrecCommand openrec) {
        return request(batch.settings(openrec), openrec);
    }

    AuditRequest request(Settings settings, OpenrecCommand openrec) {
        if (!(rate > 0)) {
            throw new UsageException("--rate must be above 0.");
        }
        return new AuditRequest(
                batch.input.in(settings, openrec.console),
                RedisSettings.required(settings),
                batch.takeover(),
                new NewItemsRule(settings.integer(Setting.REDIS_NEW_MAX_ITEMS)),
                settings.tiling(),
                rate,
                batch.dryRun);
    }
}
