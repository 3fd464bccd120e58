package dev.openrec.cli;

import dev.openrec.cli.output.Console;
import dev.openrec.cli.output.Printable;
import dev.openrec.cli.output.RebuildPlan;
import dev.openrec.cli.output.RebuildSummary;
import dev.openrec.cli.settings.Places;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.UsageException;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.time.TimeText;
import dev.openrec.rebuild.Rebuild;
import dev.openrec.rebuild.RebuildRequest;
import dev.openrec.rebuild.RebuildRequest.Moment;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "rebuild", description = "Recompute every feature from history, and restore Redis and HBase.")
final class RebuildCommand implements Callable<Integer> {
    private static final String IN_DATA_FOLDER = "<data>/hive";

    @ParentCommand
    Openrec openrec;

    @Option(
            names = "--from-history",
            paramLabel = "DIR",
            arity = "0..1",
            fallbackValue = IN_DATA_FOLDER,
            description = "The folder that holds user/, item/ and event/. Default: " + IN_DATA_FOLDER)
    String history = IN_DATA_FOLDER;

    @Option(
            names = "--redis",
            paramLabel = "URL",
            description = "Also restore this Redis, as in redis://127.0.0.1:6379")
    @Nullable
    String redis;

    @Option(names = "--adopt", description = "Write to a Redis that another data folder has fed.")
    boolean adopt;

    @Option(
            names = "--as-of",
            paramLabel = "TIME|latest",
            description =
                    "Compute features as they stood at this time (ISO-8601 or epoch seconds), or at the newest event."
                            + " Writes files only.")
    @Nullable
    String asOf;

    @Option(names = "--master", paramLabel = "URL", description = "The Spark master. Default: local[*]")
    @Nullable
    String master;

    @Option(names = "--wait", description = "Queue behind another rebuild of this data folder, instead of failing.")
    boolean waitForTurn;

    @Option(names = "--dry-run", description = "Print what would be read and written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    CommonOptions common;

    @Override
    public Integer call() throws IOException {
        Settings settings =
                common.settings(openrec).withFlag(Setting.REDIS_URL, redis).withFlag(Setting.SPARK_MASTER, master);
        DataFolder data = settings.data();
        RebuildRequest request = new RebuildRequest(
                data,
                history.equals(IN_DATA_FOLDER) ? data.history() : Location.parse(history),
                BuiltInFeatures.CATALOG,
                moment(),
                // A Redis that is only in the settings does not stand in the way of a look at the past.
                asOf != null && redis == null ? null : settings.redis().orElse(null),
                asOf != null ? null : Places.hbase(settings).orElse(null),
                adopt,
                new NewItems(settings.integer(Setting.REDIS_NEW_MAX_ITEMS)),
                waitForTurn,
                settings.integer(Setting.GENERATIONS_KEEP),
                settings.text(Setting.SPARK_MASTER));
        Console console = openrec.console;
        console.note(RebuildPlan.places(request));
        if (settings.isTrue(Setting.HBASE_ENABLED) && !settings.isNamed(Setting.HBASE_QUORUM)) {
            console.note("HBase is left alone: hbase.enabled is set, but hbase.zookeeper.quorum is not.");
        }

        Rebuild job = new Rebuild(request, openrec.surroundings.clock(), console);
        Printable summary = dryRun
                ? new RebuildPlan(request, job.plan())
                : new RebuildSummary(
                        request, job.run(), openrec.surroundings.command(), CommonOptions.dataFlag(settings));
        console.print(summary, json);
        return Openrec.DONE;
    }

    private Moment moment() {
        if (asOf == null) {
            return new Moment.Present();
        }
        try {
            return asOf.equalsIgnoreCase("latest")
                    ? new Moment.NewestEvent()
                    : new Moment.At(TimeText.parse(asOf, null));
        } catch (Rejection e) {
            throw new UsageException("--as-of " + e.detail());
        }
    }
}
