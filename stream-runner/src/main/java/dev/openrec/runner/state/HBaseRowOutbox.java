package dev.openrec.runner.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.PreviousWinner;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HBase rows that have yet to be written. The ledgers do not keep an event's JSON, so it waits here. */
record HBaseRowOutbox(BufferedStateStore store) {
    void add(Message message, @Nullable PreviousWinner previous, Consumer<DirtyKey> marks) {
        PreviousWinner.emitRowChanges(
                previous, message.mutation().version(), HBaseEntityRow.of(message), row -> add(row, marks));
    }

    /** Empty if the row has been taken since it was marked. */
    Optional<HBaseEntityRow> take(DirtyKey.OfRow target) {
        byte[] key = DirtyKeyCodec.encode(target);
        byte[] stored = store.get(key);
        if (stored == null) {
            return Optional.empty();
        }
        store.remove(key);
        return Optional.of(new HBaseEntityRow(target.type(), target.rowKey(), new ByteReader(stored).sized()));
    }

    private void add(HBaseEntityRow row, Consumer<DirtyKey> marks) {
        DirtyKey dirtyKey = new DirtyKey.OfRow(row.type(), row.key());
        store.put(
                DirtyKeyCodec.encode(dirtyKey),
                new ByteWriter().sized(row.json()).toBytes());
        marks.accept(dirtyKey);
    }
}
