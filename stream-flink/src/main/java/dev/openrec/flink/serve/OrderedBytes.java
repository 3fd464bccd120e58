package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteWriter;
import java.io.IOException;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Serializes a map's keys so that they sort as their unsigned bytes do; Flink's own serializer puts the length first.
 * RocksDB, the only backend that the job runs on, lists a map in the order of its serialized keys.
 */
public final class OrderedBytes extends TypeSerializerSingleton<byte[]> {
    static final OrderedBytes INSTANCE = new OrderedBytes();

    /** Savepoints hold this class's name, so neither it nor the enclosing class may be renamed or moved. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<byte[]> {
        public Snapshot() {
            super(() -> INSTANCE);
        }
    }

    static MapState<byte[], byte[]> map(KeyedStateStore state, String name) {
        return state.getMapState(new MapStateDescriptor<>(name, INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
    }

    /** Escapes each zero byte as 0, 1, and ends the key with 0, 0. */
    @Override
    public void serialize(byte[] key, DataOutputView out) throws IOException {
        for (byte next : key) {
            out.writeByte(next);
            if (next == 0) {
                out.writeByte(1);
            }
        }
        out.writeShort(0);
    }

    @Override
    public byte[] deserialize(DataInputView in) throws IOException {
        ByteWriter key = new ByteWriter();
        for (int next = in.readByte(); next != 0 || in.readByte() != 0; next = in.readByte()) {
            key.tag(next);
        }
        return key.toBytes();
    }

    @Override
    public byte[] deserialize(byte[] reuse, DataInputView in) throws IOException {
        return deserialize(in);
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
        serialize(deserialize(in), out);
    }

    @Override
    public byte[] copy(byte[] key) {
        return key.clone();
    }

    @Override
    public byte[] copy(byte[] key, byte[] reuse) {
        return copy(key);
    }

    @Override
    public byte[] createInstance() {
        return new byte[0];
    }

    @Override
    public boolean isImmutableType() {
        return false;
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public TypeSerializerSnapshot<byte[]> snapshotConfiguration() {
        return new Snapshot();
    }
}
