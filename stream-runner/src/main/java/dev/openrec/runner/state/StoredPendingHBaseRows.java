package dev.openrec.runner.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.DirtyKeyCodec;
import dev.openrec.stream.state.PreviousWinner;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps HBase rows in the state until they are flushed, because the ledgers do not keep an event's JSON. */
record StoredPendingHBaseRows(BufferedStateStore store) {
    void add(Message message, @Nullable PreviousWinner previous, Consumer<DirtyKey> onDirty) {
        PreviousWinner.emitRowChanges(
                previous, message.mutation().version(), HBaseEntityRow.of(message), row -> add(row, onDirty));
    }

    /** Removes and returns the row. Empty if an earlier flush has already taken it. */
    Optional<HBaseEntityRow> take(DirtyKey.OfRow dirtyKey) {
        byte[] key = DirtyKeyCodec.encode(dirtyKey);
        byte[] stored = store.get(key);
        if (stored == null) {
            return Optional.empty();
        }
        store.remove(key);
        return Optional.of(new HBaseEntityRow(dirtyKey.type(), dirtyKey.rowKey(), new ByteReader(stored).sized()));
    }

    private void add(HBaseEntityRow row, Consumer<DirtyKey> onDirty) {
        DirtyKey dirtyKey = new DirtyKey.OfRow(row.type(), row.key());
        store.put(
                DirtyKeyCodec.encode(dirtyKey),
                new ByteWriter().sized(row.json()).toBytes());
        onDirty.accept(dirtyKey);
    }
}
