package dev.openrec.flink.source;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import java.io.IOException;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A Flink source that reads history and then the Kafka topics. It has no splits and stores no offsets. A restored job
 * reads the history files that {@link EnumeratorState} does not list, and then the topics from the data folder's
 * offsets. A restore is therefore correct whichever engine has run on the data folder in the meantime.
 */
public record HistoryAndKafkaSource(FlinkJobSpec spec)
        implements org.apache.flink.api.connector.source.Source<FlinkKeyedRecord, SourceSplit, EnumeratorState> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<FlinkKeyedRecord, SourceSplit> createReader(SourceReaderContext context) {
        return new InputSourceReader(spec, context);
    }

    @Override
    public SplitEnumerator<SourceSplit, EnumeratorState> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return restoreEnumerator(context, EnumeratorState.initial(spec));
    }

    @Override
    public SplitEnumerator<SourceSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<SourceSplit> context, EnumeratorState state) {
        return new InputSourceEnumerator(spec, context, state);
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return new EnumeratorState.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return 1;
            }

            @Override
            public byte[] serialize(SourceSplit split) throws IOException {
                throw new IOException("This source has no splits");
            }

            @Override
            public SourceSplit deserialize(int version, byte[] split) throws IOException {
                throw new IOException("This source has no splits");
            }
        };
    }
}
