package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.flink.job.FlinkRecordKeys;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** Keeps each HBase row in keyed state, by row key, until the row is written. */
record HBaseRowStateHandler(ValueState<byte[]> unwritten) implements KeyedStateHandler.WriteListener {
    private static final String UNWRITTEN = "unwritten";

    HBaseRowStateHandler(KeyedStateStore state) {
        this(state.getState(new ValueStateDescriptor<>(UNWRITTEN, BytePrimitiveArraySerializer.INSTANCE)));
    }

    @Override
    public String keyStateName() {
        return UNWRITTEN;
    }

    @Override
    public void apply(String key, List<byte[]> changes, Consumer<DirtyKey> onDirty) throws IOException {
        unwritten.update(changes.get(changes.size() - 1));
        onDirty.accept(new DirtyKey.OfRow(FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key)));
    }

    @Override
    public void writeAll(String key, Output output) throws IOException {
        byte[] row = unwritten.value();
        if (row != null) {
            output.add(new HBaseEntityRow(
                    FlinkRecordKeys.typeIn(key), FlinkRecordKeys.idIn(key), new ByteReader(row).sized()));
        }
    }

    @Override
    public void onWritten(String key, BiConsumer<String, byte[]> downstream) {
        unwritten.clear();
    }
}
