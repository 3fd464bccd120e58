package dev.openrec.flink.source;

import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Parcel;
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
 * that {@link Memory} does not name, and what the topics hold beyond the data folder's own checkpoint. So a restore is
 * right whatever has run on the data folder since.
 */
public record InputSource(JobSpec spec)
        implements org.apache.flink.api.connector.source.Source<Parcel, SourceSplit, Memory> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Parcel, SourceSplit> createReader(SourceReaderContext context) {
        return new InputReader(spec, context);
    }

    @Override
    public SplitEnumerator<SourceSplit, Memory> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return restoreEnumerator(context, Memory.blank(spec));
    }

    @Override
    public SplitEnumerator<SourceSplit, Memory> restoreEnumerator(
            SplitEnumeratorContext<SourceSplit> context, Memory memory) {
        return new Coordinator(spec, context, memory);
    }

    @Override
    public SimpleVersionedSerializer<Memory> getEnumeratorCheckpointSerializer() {
        return new Memory.Codec();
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
