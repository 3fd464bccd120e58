package dev.openrec.cli.batch;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.BatchInputOptions;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of the commands that compute from history on Spark. */
final class BatchJobOptions {
    @Mixin
    BatchInputOptions input;

    @Option(names = "--redis", paramLabel = "URL", order = 701, description = "The Redis, as in redis://127.0.0.1:6379")
    @Nullable
    String redis;

    @Option(names = "--adopt", order = 702, description = "Write to a Redis that another data folder has fed.")
    boolean adopt;

    @Option(
            names = "--other-job-stopped",
            order = 702,
            description = "data-processor no longer writes to this Redis, so its event sets may be mended.")
    boolean otherJobStopped;

    @Option(names = "--dry-run", order = 706, description = "Print what would be written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 707, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    Settings settings(OpenrecCommand openrec) {
        return common.settings(openrec).withFlag(Setting.REDIS_URL, redis);
    }

    RedisTakeoverOptions takeover() {
        return new RedisTakeoverOptions(adopt, otherJobStopped);
    }
}
