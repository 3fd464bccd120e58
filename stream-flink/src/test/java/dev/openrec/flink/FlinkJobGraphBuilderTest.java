package dev.openrec.flink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.flink.job.TestJobSpecs;
import java.io.File;
import java.util.Map;
import org.apache.flink.api.java.typeutils.runtime.PojoSerializer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.state.rocksdb.RocksDBConfigurableOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkJobGraphBuilderTest {
    @TempDir
    File folder;

    /** Savepoints of earlier releases find each operator's state by these uids. */
    @Test
    void everyOperatorHasItsUid() {
        assertThat(graph(new Configuration()).getStreamNodes())
                .map(StreamNode::getTransformationUID)
                .containsExactlyInAnyOrder("input", "resolve", "history", "entities", "profiles", "scenes", "rows");
    }

    @Test
    void nothingIsLeftToKryo() {
        StreamGraph graph = graph(new Configuration().set(PipelineOptions.GENERIC_TYPES, true));

        assertThat(graph.getExecutionConfig().getSerializerConfig().hasGenericTypesDisabled())
                .isTrue();
        assertThat(graph.getStreamNodes())
                .map(StreamNode::getTypeSerializerOut)
                .allMatch(PojoSerializer.class::isInstance);
    }

    @Test
    void aClustersSettingsHoldUnlessTheyWouldBreakAPromise() {
        Configuration settings = graph(new Configuration()
                        .set(CheckpointingOptions.ENABLE_UNALIGNED, true)
                        .set(StateBackendOptions.STATE_BACKEND, "hashmap")
                        .set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file:/theirs"))
                .getJobConfiguration();

        assertThat(settings.get(CheckpointingOptions.ENABLE_UNALIGNED)).isFalse();
        assertThat(settings.get(StateBackendOptions.STATE_BACKEND)).isEqualTo("rocksdb");
        assertThat(settings.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY)).isEqualTo("file:/theirs");
        assertThat(settings.toMap().toString()).doesNotContain("hunter2");
    }

    @Test
    void stateIsCompressedWithLz4UnlessTheClusterChoosesOtherwise() {
        String key = RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL.key();
        Configuration snappy = Configuration.fromMap(Map.of(key, "SNAPPY_COMPRESSION"));

        assertThat(graph(new Configuration())
                        .getJobConfiguration()
                        .get(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL))
                .hasToString("[LZ4_COMPRESSION]");
        assertThat(graph(snappy).getJobConfiguration().get(RocksDBConfigurableOptions.COMPRESSION_PER_LEVEL))
                .hasToString("[SNAPPY_COMPRESSION]");
    }

    private StreamGraph graph(Configuration ofCluster) {
        StreamExecutionEnvironment flink = new StreamExecutionEnvironment(ofCluster);
        FlinkJobGraphBuilder.build(
                flink, TestJobSpecs.of(folder, "redis://:hunter2@127.0.0.1:1", TilingPolicy.DEFAULT));
        return flink.getStreamGraph();
    }
}
