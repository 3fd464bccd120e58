package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.flink.job.FlinkJobSpec;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The coordinator's part of a checkpoint.
 *
 * @param runId the one that last claimed Redis
 * @param markerRevision Redis has all that was published before the checkpoint if its receipt has reached this
 * @param readingTopics whether the topics have been begun
 * @param redisComplete whether everything had been published once
 * @param files as {@link HashedKnownHistoryFiles} writes them
 */
public record EnumeratorState(
        String layout, String runId, long markerRevision, boolean readingTopics, boolean redisComplete, byte[] files) {
    static EnumeratorState initial(FlinkJobSpec spec) {
        return new EnumeratorState(spec.layout(), "", 0, false, false, new byte[0]);
    }

    static final class Serializer implements SimpleVersionedSerializer<EnumeratorState> {
        private static final int VERSION = 2;

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(EnumeratorState state) {
            return new ByteWriter()
                    .text(state.layout)
                    .text(state.runId)
                    .number(state.markerRevision)
                    .flag(state.readingTopics)
                    .flag(state.redisComplete)
                    .sized(state.files)
                    .toBytes();
        }

        /** One of another version has a layout that fits no job. */
        @Override
        public EnumeratorState deserialize(int version, byte[] bytes) {
            if (version != VERSION) {
                return new EnumeratorState("", "", 0, false, false, new byte[0]);
            }
            ByteReader in = new ByteReader(bytes);
            return new EnumeratorState(
                    in.text(), in.text(), in.number(), in.flag(), in.flag(), requireNonNull(in.sized()));
        }
    }
}
