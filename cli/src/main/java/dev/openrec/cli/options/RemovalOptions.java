package dev.openrec.cli.options;

import dev.openrec.backfill.audit.RedisAuditRequest;
import dev.openrec.cli.settings.ArgumentParsers;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.retention.Retention;
import dev.openrec.rebuild.resolve.BatchJobConfig;
import dev.openrec.retention.removal.RemovalRequest;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that {@code erase} and {@code history expire} share. */
public final class RemovalOptions {
    @Option(names = "--yes", description = "Remove the data for good. Without this flag, only show what would go.")
    boolean yes;

    @Mixin
    public SharedOptionMixins.Redis redis;

    @Mixin
    SharedOptionMixins.Adopt adopt;

    @Mixin
    public BatchInputOptions input;

    @Mixin
    public SharedOptionMixins.DryRun dryRun;

    public RemovalRequest resolve(Settings settings, Retention retention, ProgressListener progress) {
        boolean changesNothing = !yes || dryRun.enabled;
        BatchJobConfig source = input.resolve(settings, changesNothing, progress);
        ArgumentParsers.require(
                source.history().equals(source.data().history()),
                "This command changes only a data folder's own history. Name that folder with --data.");
        ArgumentParsers.require(
                !StoreAddressFactory.hbaseLacksQuorum(settings),
                "hbase.enabled is set, but hbase.zookeeper.quorum is not.");
        RedisAuditRequest store = redis.resolve(settings)
                .map(address -> new RedisAuditRequest(
                        source,
                        address,
                        adopt.takeover(),
                        settings.newItems(),
                        settings.tiling(),
                        retention,
                        Double.POSITIVE_INFINITY,
                        changesNothing))
                .orElse(null);
        RemovalRequest request = new RemovalRequest(
                source,
                settings.tiling(),
                store,
                StoreAddressFactory.hbase(settings).orElse(null));
        progress.note((changesNothing ? "Reading " : "Reading and writing ")
                + source.data().root()
                + (store == null ? " (no Redis)" : " and " + store.redis())
                + (request.hbase() == null ? "" : " and " + request.hbase()));
        return request;
    }

    public RedisTakeoverOptions takeover() {
        return adopt.takeover();
    }
}
