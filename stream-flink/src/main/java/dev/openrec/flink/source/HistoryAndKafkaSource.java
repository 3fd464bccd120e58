package dev.openrec.flink.source;

import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.KeyedRecord;
import java.io.IOException;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * History and the topics as one source. It has no splits, and keeps no offsets: the state lacks only the history files
 * that {@link EnumeratorState} does not name, and what the topics hold beyond the data folder's own checkpoint. So a restore is
 * right whatever has run on the data folder since.
 */
public record HistoryAndKafkaSource(FlinkJobSpec spec)
        implements org.apache.flink.api.connector.source.Source<KeyedRecord, SourceSplit, EnumeratorState> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<KeyedRecord, SourceSplit> createReader(SourceReaderContext context) {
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
