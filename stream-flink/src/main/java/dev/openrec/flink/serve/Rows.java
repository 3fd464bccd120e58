package dev.openrec.flink.serve;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.stream.records.Target;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;

/** The HBase rows that have yet to be written, by row key. */
record Rows(ValueState<byte[]> unwritten) implements Subject.FollowingUp {
    private static final String UNWRITTEN = "unwritten";

    Rows(KeyedStateStore state) {
        this(state.getState(new ValueStateDescriptor<>(UNWRITTEN, BytePrimitiveArraySerializer.INSTANCE)));
    }

    @Override
    public String roll() {
        return UNWRITTEN;
    }

    @Override
    public void take(String key, List<byte[]> changes, Consumer<Target> marks) throws IOException {
        unwritten.update(changes.get(changes.size() - 1));
        marks.accept(new Target.OfRow(ParcelKeys.typeIn(key), ParcelKeys.idIn(key)));
    }

    @Override
    public void publish(String key, List<Target> inOrder, boolean live, Sink sink) throws IOException {
        publishWhole(key, sink);
    }

    @Override
    public void publishWhole(String key, Sink sink) throws IOException {
        byte[] row = unwritten.value();
        if (row != null) {
            sink.add(new EntityRow(ParcelKeys.typeIn(key), ParcelKeys.idIn(key), new ByteReader(row).sized()));
        }
    }

    @Override
    public void published(String key, BiConsumer<String, byte[]> downstream) {
        unwritten.clear();
    }
}
