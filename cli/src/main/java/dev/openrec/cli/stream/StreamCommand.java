package dev.openrec.cli.stream;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreSettings;
import dev.openrec.cli.settings.StreamSettings;
import dev.openrec.core.UsageException;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.flink.EmbeddedFlinkEngine;
import dev.openrec.flink.FlinkClusterSubmitter;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.recall.live.LiveRecall;
import dev.openrec.runner.LightEngine;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamJob;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(name = "stream", description = "Keep Redis, HBase and history up to date from Kafka.")
public final class StreamCommand implements Callable<Integer> {
    private static final long MOST_CHANGED_BYTES = 192 << 20;
    private static final String ON_A_CLUSTER = "Flink's checkpoints";

    /** What does the work. */
    enum EngineName {
        LIGHT,
        FLINK;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @ParentCommand
    OpenrecCommand openrec;

    @Mixin
    KafkaOption kafka;

    @Option(
            names = "--redis",
            paramLabel = "URL",
            order = 2,
            description = "The Redis to serve from, as in redis://127.0.0.1:6379")
    @Nullable
    String redis;

    @Option(
            names = "--engine",
            paramLabel = "NAME",
            order = 3,
            description = "light, the default, or flink, which runs a Flink job in this process.")
    EngineName engine = EngineName.LIGHT;

    @Option(
            names = "--state",
            paramLabel = "DIR",
            order = 3,
            description = "A local folder for the state, which can always be made again. Default: <data>/_state")
    @Nullable
    String state;

    @Option(
            names = "--until-caught-up",
            order = 4,
            description = "Stop at the end offsets seen at the start, with everything flushed.")
    boolean untilCaughtUp;

    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            order = 5,
            description = "Serve /metrics and /health on this port.")
    @Nullable
    String metricsPort;

    @Option(names = "--accept-loss", order = 6, description = "Go on although Kafka or history has lost records.")
    boolean acceptLoss;

    @Option(names = "--adopt", order = 7, description = "Write to a Redis that another data folder has fed.")
    boolean adopt;

    @Option(
            names = "--overwrite-snapshots",
            order = 8,
            description = "Start without history although Redis holds another job's snapshots.")
    boolean overwriteSnapshots;

    @Option(
            names = "--dry-run",
            order = 9,
            description = "Reach every store, print what would be read and written, and change nothing.")
    boolean dryRun;

    @Option(names = "--json", order = 10, description = "Print the summary as one JSON object.")
    boolean json;

    @Mixin
    HiveOption hive;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        Settings settings = common.settings(openrec)
                .withFlag(Setting.KAFKA_SERVERS, kafka.servers)
                .withFlag(Setting.REDIS_URL, redis)
                .withFlag(Setting.STREAM_STATE, state)
                .withFlag(Setting.METRICS_PORT, metricsPort);
        StreamRequest request = request(settings);
        Optional<HiveHistoryTables> tables = hive.in(settings);
        StreamJob job = new StreamJob(request, openrec.surroundings.clock(), openrec.console);
        if (engine == EngineName.FLINK && FlinkClusterSubmitter.isPossible()) {
            submit(settings, request, job, tables);
        } else {
            runHere(settings, request, job, tables);
        }
        return OpenrecCommand.DONE;
    }

    private void runHere(Settings settings, StreamRequest request, StreamJob job, Optional<HiveHistoryTables> tables)
            throws IOException {
        ConsolePrinter console = openrec.console;
        Path stateFolder = StoreSettings.state(settings);
        InetSocketAddress metrics = settings.isNamed(Setting.METRICS_PORT)
                ? new InetSocketAddress(
                        settings.textUnlessEmpty(Setting.METRICS_HOST), settings.integer(Setting.METRICS_PORT))
                : null;
        LiveRecall recall = settings.isTrue(Setting.RECALL_ENABLED)
                ? new LiveRecall(request, RecallSettings.listRules(settings))
                : null;
        StreamEngine chosen = engine == EngineName.FLINK
                ? new EmbeddedFlinkEngine(StreamSettings.parallelism(settings), StreamSettings.flushInterval(settings))
                : new LightEngine(recall == null ? StreamPlugin.Factory.NONE : recall);
        if (!dryRun) {
            openrec.surroundings.onTerminate().accept(job::stop);
        }
        console.note(StreamDryRunOutput.places(request, stateFolder.toString(), metrics, tables, recall));
        if (dryRun) {
            StreamJob.DryRunResult result =
                    job.dryRun().plusTables(recall == null ? List.of() : recall.missingTables());
            console.print(new StreamDryRunOutput(request, stateFolder.toString(), result), json);
            return;
        }
        boolean published;
        try (HivePartitionRegistrar registrar = tables.map(
                                named -> HivePartitionRegistrar.start(named, console, job::isStopping))
                        .orElse(null);
                StreamProgressPrinter line =
                        new StreamProgressPrinter(job.metrics(), console, openrec.surroundings.terminal())) {
            published = job.run(chosen, stateFolder, metrics, registrar == null ? files -> {} : registrar::offer);
        }
        console.print(new StreamOutput(request, job.metrics(), published, recall), json);
    }

    private void submit(Settings settings, StreamRequest request, StreamJob job, Optional<HiveHistoryTables> tables)
            throws IOException {
        ConsolePrinter console = openrec.console;
        Duration flushInterval = StreamSettings.flushInterval(settings);
        console.note(StreamDryRunOutput.places(request, ON_A_CLUSTER, null, tables, null));
        if (dryRun) {
            console.print(new StreamDryRunOutput(request, ON_A_CLUSTER, job.dryRun()), json);
            return;
        }
        job.checkIgnoringOutages();
        FlinkClusterSubmitter.run(
                request,
                flushInterval,
                tables.<HistoryFileListenerFactory>map(FlinkHiveRegistration::new)
                        .orElse(HistoryFileListenerFactory.NONE));
    }

    private StreamRequest request(Settings settings) {
        StoreSettings.checkNamedForStream(settings, !common.configFiles.isEmpty());
        if (engine == EngineName.FLINK && settings.isTrue(Setting.RECALL_ENABLED)) {
            throw new UsageException(
                    "Only the light engine keeps users' lists. Use --engine light, or set recall.enabled=false.");
        }
        HBaseAddress hbase = StoreSettings.hbase(settings).orElse(null);
        StateSettings shape = new StateSettings(
                new NewItemsRule(settings.integer(Setting.REDIS_NEW_MAX_ITEMS)),
                settings.tiling(),
                hbase != null,
                Math.min(MOST_CHANGED_BYTES, Runtime.getRuntime().maxMemory() / 5));
        return new StreamRequest(
                kafka.required(settings, openrec.console),
                RedisSettings.address(settings).orElseThrow(),
                hbase,
                settings.data(),
                adopt,
                new StreamOptions(
                        shape,
                        StreamSettings.checkpointInterval(settings, engine == EngineName.FLINK),
                        untilCaughtUp,
                        acceptLoss,
                        overwriteSnapshots,
                        untilCaughtUp ? Duration.ofSeconds(settings.integer(Setting.STREAM_PATIENCE_SECONDS)) : null,
                        StreamSettings.outOfOrder(settings)));
    }
}
