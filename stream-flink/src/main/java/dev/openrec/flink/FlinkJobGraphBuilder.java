package dev.openrec.flink;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.resolve.HistoryStagingOperator;
import dev.openrec.flink.resolve.ResolveWinnerFunction;
import dev.openrec.flink.resolve.ResolveWinnerOperator;
import dev.openrec.flink.serve.PublishingOperator;
import dev.openrec.flink.serve.PublishingOperatorKind;
import dev.openrec.flink.source.HistoryAndKafkaSource;
import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.BasicTypeInfo;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.state.rocksdb.RocksDBOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the Flink job's operators, and sets the options on which its correctness depends. */
final class FlinkJobGraphBuilder {
    static final String JOB_NAME = "openrec stream";

    private FlinkJobGraphBuilder() {}

    /**
     * Adds the job to an environment. The environment keeps its own settings, except those that would break the job.
     */
    static void build(StreamExecutionEnvironment flink, FlinkJobSpec spec) {
        flink.configure(settings(flink.getConfiguration(), spec));
        HistoryAndKafkaSource source = new HistoryAndKafkaSource(spec);
        DataStream<FlinkKeyedRecord> input = named(
                flink.fromSource(source, WatermarkStrategy.noWatermarks(), "input", FlinkKeyedRecord.TYPE), "input");
        SingleOutputStreamOperator<FlinkKeyedRecord> resolved =
                named(byKey(input).transform("resolve", FlinkKeyedRecord.TYPE, new ResolveWinnerOperator()), "resolve");
        named(
                resolved.getSideOutput(ResolveWinnerFunction.HISTORY)
                        .transform("history", FlinkKeyedRecord.TYPE, new HistoryStagingOperator(spec)),
                "history");
        publish(resolved, spec, PublishingOperatorKind.ENTITIES);
        DataStream<FlinkKeyedRecord> sceneChanges =
                publish(resolved.getSideOutput(ResolveWinnerFunction.PROFILES), spec, PublishingOperatorKind.PROFILES);
        publish(sceneChanges, spec, PublishingOperatorKind.SCENES);
        if (spec.request().hbase() != null) {
            publish(resolved.getSideOutput(ResolveWinnerFunction.ROWS), spec, PublishingOperatorKind.ROWS);
        }
    }

    private static Configuration settings(ReadableConfig environment, FlinkJobSpec spec) {
        Configuration settings = new Configuration()
                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
                .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                .set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, false)
                // A savepoint made with HBase enabled has state for an operator that a job without HBase lacks.
                // Ignoring that state lets the coordinator refuse the savepoint with a clear message.
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true)
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(PipelineOptions.AUTO_GENERATE_UIDS, false)
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(
                        CheckpointingOptions.CHECKPOINTING_INTERVAL,
                        spec.request().options().checkpointInterval())
                // A barrier must not overtake records, since a commit assumes that all records read before the barrier
                // have been staged for history and published.
                .set(
                        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                        org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE)
                .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
                .set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1)
                .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
        setDefault(environment, settings, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
        setDefault(environment, settings, ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(20));
        // Most lookups are for keys that do not exist yet, which a Bloom filter answers without reading a file.
        setDefault(environment, settings, RocksDBConfigurableOptions.USE_BLOOM_FILTER, true);
        // Flink keeps Bloom filters in the block cache. Once they outgrow the cache, each lookup would reload a whole
        // file's filter unless the filters are partitioned.
        setDefault(environment, settings, RocksDBOptions.USE_PARTITIONED_INDEX_FILTERS, true);
        // LZ4 and dynamic level sizes almost halve the CPU time of RocksDB's flushes and compactions.
        if (environment
                .getOptional(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL)
                .isEmpty()) {
            settings.setString(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL.key(), "LZ4_COMPRESSION");
        }
        setDefault(environment, settings, RocksDBConfigurableOptions.USE_DYNAMIC_LEVEL_SIZE, true);
        setDefault(
                environment,
                settings,
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                spec.request().data().root().resolve("_checkpoints").text());
        return settings;
    }

    private static <T> void setDefault(
            ReadableConfig environment, Configuration settings, ConfigOption<T> option, T value) {
        settings.set(option, environment.getOptional(option).orElse(value));
    }

    private static DataStream<FlinkKeyedRecord> publish(
            DataStream<FlinkKeyedRecord> changes, FlinkJobSpec spec, PublishingOperatorKind kind) {
        return named(
                byKey(changes).transform(kind.toString(), FlinkKeyedRecord.TYPE, new PublishingOperator(spec, kind)),
                kind.toString());
    }

    private static KeyedStream<FlinkKeyedRecord, String> byKey(DataStream<FlinkKeyedRecord> records) {
        return records.keyBy(FlinkKeyedRecord::key, BasicTypeInfo.STRING_TYPE_INFO);
    }

    /** Savepoints find an operator's state by its uid, so these names must never change. */
    private static SingleOutputStreamOperator<FlinkKeyedRecord> named(
            SingleOutputStreamOperator<FlinkKeyedRecord> operator, String name) {
        return operator.name(name).uid(name);
    }
}
