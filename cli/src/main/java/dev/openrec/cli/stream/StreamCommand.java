package dev.openrec.cli.stream;

import dev.openrec.catalog.hive.HiveHistoryTables;
import dev.openrec.catalog.hive.HivePartitionRegistrar;
import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.HiveOption;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.cli.settings.RecallSettings;
import dev.openrec.cli.settings.RetentionSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.cli.settings.StoreAddressFactory;
import dev.openrec.cli.settings.StreamSettings;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.UsageException;
import dev.openrec.flink.EmbeddedFlinkEngine;
import dev.openrec.flink.FlinkClusterSubmitter;
import dev.openrec.flink.job.HistoryFileListenerFactory;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.recall.live.LiveRecallPluginFactory;
import dev.openrec.runner.LightEngine;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamJob;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "stream", description = "Keep Redis, HBase and history up to date from Kafka.")
public final class StreamCommand extends BaseCommand {
    private static final long MAX_STATE_BUFFER_BYTES = 192 << 20;

    enum EngineName {
        LIGHT,
        FLINK
    }

    @Mixin
    KafkaOption kafka;

    @Mixin
    SharedOptionMixins.Redis redis;

    @Option(
            names = "--engine",
            paramLabel = "NAME",
            description = "The engine: light (default), or flink, which runs a Flink job in this process.")
    EngineName engine = EngineName.LIGHT;

    @Option(
            names = "--state",
            paramLabel = "DIR",
            description =
                    "A local folder for the state, which can always be rebuilt from history. Default: <data>/_state")
    @Nullable
    String state;

    @Option(
            names = "--until-caught-up",
            description = "Read up to the topics' present end offsets, flush everything, and exit.")
    boolean untilCaughtUp;

    @Option(names = "--metrics-port", paramLabel = "PORT", description = "Serve /metrics and /health on this port.")
    @Nullable
    String metricsPort;

    @Mixin
    SharedOptionMixins.AcceptLoss acceptLoss;

    @Mixin
    SharedOptionMixins.Adopt adopt;

    @Option(
            names = "--overwrite-snapshots",
            description = "Start without history although Redis holds another job's snapshots.")
    boolean overwriteSnapshots;

    @Mixin
    HiveOption hive;

    @Mixin
    SharedOptionMixins.DryRun dryRun;

    @Override
    protected void run() throws IOException {
        loadSettingsAndStartLog();
        StreamJobConfig request = request();
        HiveHistoryTables hiveTables = hive.resolve(settings()).orElse(null);
        StreamJob job = new StreamJob(request, clock(), console());
        if (engine == EngineName.FLINK && FlinkClusterSubmitter.isPossible()) {
            submitToCluster(request, job, hiveTables);
        } else {
            runInProcess(request, job, hiveTables);
        }
    }

    private StreamJobConfig request() {
        Settings settings = settings()
                .withFlag(Setting.KAFKA_SERVERS, kafka.servers)
                .withFlag(Setting.REDIS_URL, redis.url)
                .withFlag(Setting.STREAM_STATE, state)
                .withFlag(Setting.METRICS_PORT, metricsPort);
        StreamSettings.requireEveryStore(settings, configFiles);

        if (engine == EngineName.FLINK && settings.get(Setting.RECALL_ENABLED)) {
            throw new UsageException(
                    "Only the light engine keeps users' lists. Use --engine light, or set recall.enabled=false.");
        }
        HBaseAddress hbase = StoreAddressFactory.hbase(settings).orElse(null);
        long bufferBytes = Math.min(MAX_STATE_BUFFER_BYTES, Runtime.getRuntime().maxMemory() / 5);
        StreamOptions options = new StreamOptions(
                new StateContentSettings(
                        settings.newItems(),
                        settings.tiling(),
                        RetentionSettings.of(settings, console()),
                        hbase != null,
                        bufferBytes),
                engine == EngineName.FLINK
                        ? StreamSettings.flinkCheckpointInterval(settings)
                        : StreamSettings.checkpointInterval(settings),
                untilCaughtUp,
                acceptLoss.enabled,
                overwriteSnapshots,
                untilCaughtUp ? Duration.ofSeconds(settings.get(Setting.STREAM_PATIENCE_SECONDS)) : null,
                Duration.ofSeconds(settings.get(Setting.OUT_OF_ORDER_SECONDS)));
        KafkaAddress brokers = kafka.resolveWithMappings(settings, console());
        return new StreamJobConfig(
                brokers, redis.resolve(settings).orElseThrow(), hbase, data(), adopt.enabled, options);
    }

    private void runInProcess(StreamJobConfig request, StreamJob job, @Nullable HiveHistoryTables hiveTables)
            throws IOException {
        Settings settings = settings();
        Path stateFolder = StreamSettings.stateFolder(settings);
        InetSocketAddress metrics = settings.find(Setting.METRICS_PORT)
                .map(port -> new InetSocketAddress(settings.get(Setting.METRICS_HOST), port))
                .orElse(null);
        LiveRecallPluginFactory recall = settings.get(Setting.RECALL_ENABLED)
                ? new LiveRecallPluginFactory(request, RecallSettings.listRules(settings))
                : null;
        StreamEngine chosen = engine == EngineName.FLINK
                ? new EmbeddedFlinkEngine(settings.get(Setting.JOB_PARALLELISM), settings.get(Setting.FLUSH_INTERVAL))
                : new LightEngine(recall == null ? StreamPlugin.Factory.NONE : recall);
        if (!dryRun.enabled) {
            process().onTerminate().accept(job::stop);
        }
        noteStores(request, stateFolder.toString(), metrics, hiveTables);
        if (dryRun.enabled) {
            StreamJob.DryRunResult plan = job.dryRun().plusTables(recall == null ? List.of() : recall.missingTables());
            print(new StreamDryRunPrinter(request, stateFolder.toString(), plan));
            return;
        }
        boolean published;
        try (HivePartitionRegistrar registrar = hiveTables == null
                        ? null
                        : HivePartitionRegistrar.start(hiveTables, console(), job::isStopping);
                StreamProgressPrinter progress = new StreamProgressPrinter(job.metrics(), console())) {
            published = job.run(chosen, stateFolder, metrics, registrar == null ? files -> {} : registrar::offer);
        }
        print(new StreamSummaryPrinter(request, job.metrics(), recall != null, published));
    }

    private void submitToCluster(StreamJobConfig request, StreamJob job, @Nullable HiveHistoryTables hiveTables)
            throws IOException {
        String statePlace = "Flink's checkpoints";
        Duration flushInterval = settings().get(Setting.FLUSH_INTERVAL);
        noteStores(request, statePlace, null, hiveTables);
        if (dryRun.enabled) {
            print(new StreamDryRunPrinter(request, statePlace, job.dryRun()));
            return;
        }
        job.checkIgnoringOutages();
        FlinkClusterSubmitter.run(
                request,
                flushInterval,
                hiveTables == null ? HistoryFileListenerFactory.NONE : new FlinkHiveRegistration(hiveTables));
    }

    private void noteStores(
            StreamJobConfig request,
            String statePlace,
            @Nullable InetSocketAddress metrics,
            @Nullable HiveHistoryTables hiveTables) {
        note("Reading " + StringUtils.join(request.kafka().topics(), ", ") + " from " + request.kafka()
                + "; writing " + request.redis()
                + (request.hbase() == null ? " (no HBase)" : ", " + request.hbase()) + " and " + data().root()
                + "; state in " + statePlace
                + (settings().get(Setting.RECALL_ENABLED) ? "; recommending from " + data().recall() : "")
                + (metrics == null ? "" : "; metrics on " + metrics.getHostString() + ":" + metrics.getPort())
                + (hiveTables == null ? "" : "; new days in Hive: " + hiveTables));
    }

    /** Registers history's new days in Hive from a Flink cluster's job manager, where no openrec command is running. */
    private record FlinkHiveRegistration(HiveHistoryTables tables) implements HistoryFileListenerFactory {
        @Override
        public Listener create(ProgressListener progress) {
            HivePartitionRegistrar registrar = HivePartitionRegistrar.start(tables, progress, () -> true);
            return new Listener() {
                @Override
                public void accept(List<HistoryFile> written) {
                    registrar.offer(written);
                }

                @Override
                public void close() {
                    registrar.close();
                }
            };
        }
    }
}
