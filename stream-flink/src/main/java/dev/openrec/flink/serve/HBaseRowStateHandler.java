package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.stream.state.DirtyKey;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** The HBase rows that have yet to be written, by row key. */
record HBaseRowStateHandler(ValueState<byte[]> unwritten) implements KeyedStateHandler.FollowingUp {
    private static final String UNWRITTEN = "unwritten";

    HBaseRowStateHandler(KeyedStateStore state) {
        this(state.getState(new ValueStateDescriptor<>(UNWRITTEN, BytePrimitiveArraySerializer.INSTANCE)));
    }

    @Override
    public String keyStateName() {
        return UNWRITTEN;
    }

    @Override
    public void apply(String key, List<byte[]> changes, Consumer<DirtyKey> marks) throws IOException {
        unwritten.update(changes.get(changes.size() - 1));
        marks.accept(new DirtyKey.OfRow(FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key)));
    }

    @Override
    public void publish(String key, List<DirtyKey> inOrder, boolean live, Sink sink) throws IOException {
        publishWhole(key, sink);
    }

    @Override
    public void publishWhole(String key, Sink sink) throws IOException {
        byte[] row = unwritten.value();
        if (row != null) {
            sink.add(new HBaseEntityRow(
                    FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key), new ByteReader(row).sized()));
        }
    }

    @Override
    public void published(String key, BiConsumer<String, byte[]> downstream) {
        unwritten.clear();
    }
}
