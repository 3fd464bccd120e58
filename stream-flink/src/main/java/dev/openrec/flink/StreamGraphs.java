package dev.openrec.flink;

import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.resolve.HistoryStager;
import dev.openrec.flink.resolve.Resolver;
import dev.openrec.flink.serve.Group;
import dev.openrec.flink.serve.PublishingOperator;
import dev.openrec.flink.source.InputSource;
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
final class StreamGraphs {
    static final String NAME = "openrec stream";

    private StreamGraphs() {}

    /** Adds the job to an environment. Of the environment's own settings, only those that would break it are replaced. */
    static void build(StreamExecutionEnvironment flink, JobSpec spec) {
        flink.configure(settings(flink.getConfiguration(), spec));
        SingleOutputStreamOperator<Parcel> resolved = named(
                byKey(named(
                                flink.fromSource(
                                        new InputSource(spec), WatermarkStrategy.noWatermarks(), "input", Parcel.TYPE),
                                "input"))
                        .process(new Resolver(), Parcel.TYPE),
                "resolve");
        named(
                resolved.getSideOutput(Resolver.HISTORY).transform("history", Parcel.TYPE, new HistoryStager(spec)),
                "history");
        publish(resolved, spec, Group.ENTITIES);
        publish(publish(resolved.getSideOutput(Resolver.PROFILES), spec, Group.PROFILES), spec, Group.SCENES);
        if (spec.request().hbase() != null) {
            publish(resolved.getSideOutput(Resolver.ROWS), spec, Group.ROWS);
        }
    }

    private static Configuration settings(ReadableConfig given, JobSpec spec) {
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
                        spec.request().policy().checkpointInterval())
                // A barrier must not overtake records: history and the mark vouch for all that was read before it.
                .set(
                        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE,
                        org.apache.flink.core.execution.CheckpointingMode.EXACTLY_ONCE)
                .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
                .set(CheckpointingOptions.MAX_CONCURRENT_CHECKPOINTS, 1)
                .set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, true);
        prefer(given, settings, CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
        prefer(given, settings, ExecutionOptions.BUFFER_TIMEOUT, Duration.ofMillis(20));
        // Most lookups are of an event or a pair that is new.
        prefer(given, settings, RocksDBConfigurableOptions.USE_BLOOM_FILTER, true);
        // Flink keeps filters in the cache. Once they outgrow it, a lookup would read a whole file's filter again.
        prefer(given, settings, RocksDBOptions.USE_PARTITIONED_INDEX_FILTERS, true);
        prefer(
                given,
                settings,
                CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                spec.request().data().root().resolve("_checkpoints").text());
        return settings;
    }

    private static <T> void prefer(ReadableConfig given, Configuration settings, ConfigOption<T> option, T value) {
        settings.set(option, given.getOptional(option).orElse(value));
    }

    private static DataStream<Parcel> publish(DataStream<Parcel> changes, JobSpec spec, Group group) {
        return named(
                byKey(changes).transform(group.toString(), Parcel.TYPE, new PublishingOperator(spec, group)),
                group.toString());
    }

    private static KeyedStream<Parcel, String> byKey(DataStream<Parcel> parcels) {
        return parcels.keyBy(Parcel::key, BasicTypeInfo.STRING_TYPE_INFO);
    }

    /** Savepoints know an operator by this name. */
    private static SingleOutputStreamOperator<Parcel> named(SingleOutputStreamOperator<Parcel> operator, String name) {
        return operator.name(name).uid(name);
    }
}
