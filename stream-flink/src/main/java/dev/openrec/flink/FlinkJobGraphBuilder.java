package dev.openrec.flink;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.KeyedRecord;
import dev.openrec.flink.resolve.HistoryStagingOperator;
import dev.openrec.flink.resolve.ResolveWinnerFunction;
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

/** The job's operators, and the settings that its promises rest on. */
final class FlinkJobGraphBuilder {
    static final String JOB_NAME = "openrec stream";

    private FlinkJobGraphBuilder() {}

    /** Adds the job to an environment. Of the environment's own settings, only those that would break it are replaced. */
    static void build(StreamExecutionEnvironment flink, FlinkJobSpec spec) {
        flink.configure(settings(flink.getConfiguration(), spec));
        SingleOutputStreamOperator<KeyedRecord> resolved = named(
                byKey(named(
                                flink.fromSource(
                                        new HistoryAndKafkaSource(spec),
                                        WatermarkStrategy.noWatermarks(),
                                        "input",
                                        KeyedRecord.TYPE),
                                "input"))
                        .process(new ResolveWinnerFunction(), KeyedRecord.TYPE),
                "resolve");
        named(
                resolved.getSideOutput(ResolveWinnerFunction.HISTORY)
                        .transform("history", KeyedRecord.TYPE, new HistoryStagingOperator(spec)),
                "history");
        publish(resolved, spec, PublishingOperatorKind.ENTITIES);
        publish(
                publish(resolved.getSideOutput(ResolveWinnerFunction.PROFILES), spec, PublishingOperatorKind.PROFILES),
                spec,
                PublishingOperatorKind.SCENES);
        if (spec.request().hbase() != null) {
            publish(resolved.getSideOutput(ResolveWinnerFunction.ROWS), spec, PublishingOperatorKind.ROWS);
        }
    }

    private static Configuration settings(ReadableConfig given, FlinkJobSpec spec) {
        Configuration settings = new Configuration()
                .set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING)
                .set(StateBackendOptions.STATE_BACKEND, "rocksdb")
                .set(StateChangelogOptions.ENABLE_STATE_CHANGE_LOG, false)
                // So that the coordinator gets to say why a state with HBase does not suit a job without.
                .set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true)
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(PipelineOptions.AUTO_GENERATE_UIDS, false)
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(
                        CheckpointingOptions.CHECKPOINTING_INTERVAL,
                        spec.request().options().checkpointInterval())
                // A barrier must not overtake records: history and the mark vouch for all that was read before it.
                .set(
                        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                        org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE)
                .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
                .set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1)
                .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
        setDefault(given, settings, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
        setDefault(given, settings, ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(20));
        // Most lookups are of an event or a pair that is new.
        setDefault(given, settings, RocksDBConfigurableOptions.USE_BLOOM_FILTER, true);
        // Flink keeps filters in the cache. Once they outgrow it, a lookup would read a whole file's filter again.
        setDefault(given, settings, RocksDBOptions.USE_PARTITIONED_INDEX_FILTERS, true);
        setDefault(
                given,
                settings,
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                spec.request().data().root().resolve("_checkpoints").text());
        return settings;
    }

    private static <T> void setDefault(ReadableConfig given, Configuration settings, ConfigOption<T> option, T value) {
        settings.set(option, given.getOptional(option).orElse(value));
    }

    private static DataStream<KeyedRecord> publish(
            DataStream<KeyedRecord> changes, FlinkJobSpec spec, PublishingOperatorKind group) {
        return named(
                byKey(changes).transform(group.toString(), KeyedRecord.TYPE, new PublishingOperator(spec, group)),
                group.toString());
    }

    private static KeyedStream<KeyedRecord, String> byKey(DataStream<KeyedRecord> parcels) {
        return parcels.keyBy(KeyedRecord::key, BasicTypeInfo.STRING_TYPE_INFO);
    }

    /** Savepoints know an operator by this name. */
    private static SingleOutputStreamOperator<KeyedRecord> named(
            SingleOutputStreamOperator<KeyedRecord> operator, String name) {
        return operator.name(name).uid(name);
    }
}
