package dev.openrec.cli.batch;

import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.cli.settings.Settings;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.UsageException;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The base class of {@code rebuild}, {@code backfill} and {@code verify}, which bring Redis in line with history. */
abstract class RedisBatchCommand extends BaseCommand {
    @Mixin
    SharedOptionMixins.Redis redis;

    @Mixin
    SharedOptionMixins.Adopt adopt;

    @Option(
            names = "--other-job-stopped",
            description = "data-processor no longer writes to this Redis, so the event sets may be repaired.")
    boolean otherJobStopped;

    @Mixin
    BatchInputOptions input;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    final RedisTakeoverOptions takeover() {
        return new RedisTakeoverOptions(adopt.enabled, otherJobStopped);
    }

    final RedisAuditRequest auditRequest(SharedOptionMixins.Rate rate) {
        double writesPerSecond = rate.perSecondOr(Double.POSITIVE_INFINITY);
        Settings settings = settings();
        BatchJobConfig source = input.resolve(settings, console());
        RedisAddress address = redis.resolve(settings)
                .orElseThrow(() -> new UsageException("Name Redis with --redis URL, redis.url or redis.host."));
        return new RedisAuditRequest(
                source,
                address,
                takeover(),
                settings.newItems(),
                settings.tiling(),
                RetentionSettings.of(settings, console()),
                writesPerSecond,
                dryRun.enabled);
    }

    final void noteReadingRedis(RedisAuditRequest request) {
        noteStores(request, " and ");
    }

    final void noteWritingRedis(RedisAuditRequest request) {
        noteStores(request, dryRun.enabled ? " and " : "; writing ");
    }

    private void noteStores(RedisAuditRequest request, String beforeRedis) {
        note("Reading " + request.source().history() + beforeRedis + request.redis()
                + BatchSummaryPhrases.chosenSpark(request.source()));
    }
}
