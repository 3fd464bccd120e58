package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.records.TargetKeys;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HBase rows that have yet to be written. The ledgers do not keep an event's JSON, so it waits here. */
record RowOutbox(Staged store) {
    void add(Message message, @Nullable Met met, Consumer<Target> marks) {
        Met.changeRows(met, message.mutation().version(), EntityRow.of(message), row -> add(row, marks));
    }

    /** Empty if the row has been taken since it was marked. */
    Optional<EntityRow> take(Target.OfRow target) {
        byte[] key = TargetKeys.of(target);
        byte[] stored = store.get(key);
        if (stored == null) {
            return Optional.empty();
        }
        store.remove(key);
        return Optional.of(new EntityRow(target.type(), target.rowKey(), new ByteReader(stored).sized()));
    }

    private void add(EntityRow row, Consumer<Target> marks) {
        Target target = new Target.OfRow(row.type(), row.key());
        store.put(TargetKeys.of(target), new ByteWriter().sized(row.json()).toBytes());
        marks.accept(target);
    }
}
