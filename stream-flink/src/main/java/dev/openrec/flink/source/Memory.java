package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.flink.job.JobSpec;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * The coordinator's part of a checkpoint.
 *
 * @param run the one that last claimed Redis
 * @param receiptRevision Redis has all that was published before the checkpoint if its receipt has reached this
 * @param reading whether the topics have been begun
 * @param complete whether everything had been published once
 * @param files as {@link FileHashes} writes them
 */
public record Memory(String layout, String run, long receiptRevision, boolean reading, boolean complete, byte[] files) {
    static Memory blank(JobSpec spec) {
        return new Memory(spec.layout(), "", 0, false, false, new byte[0]);
    }

    static final class Codec implements SimpleVersionedSerializer<Memory> {
        private static final int VERSION = 2;

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(Memory memory) {
            return new ByteWriter()
                    .text(memory.layout)
                    .text(memory.run)
                    .number(memory.receiptRevision)
                    .flag(memory.reading)
                    .flag(memory.complete)
                    .sized(memory.files)
                    .toBytes();
        }

        /** One of another version has a layout that fits no job. */
        @Override
        public Memory deserialize(int version, byte[] bytes) {
            if (version != VERSION) {
                return new Memory("", "", 0, false, false, new byte[0]);
            }
            ByteReader in = new ByteReader(bytes);
            return new Memory(in.text(), in.text(), in.number(), in.flag(), in.flag(), requireNonNull(in.sized()));
        }
    }
}
