package dev.openrec.stream.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Message;
import dev.openrec.core.serving.EntityRow;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The HBase rows that have yet to be written. The ledgers do not keep an event's JSON, so it waits here. */
record RowOutbox(Staged store) {
    void add(Message message, Ledger.@Nullable Met met, Consumer<Target> marks) {
        EntityRow row = EntityRow.of(message);
        String winnersKey =
                met == null ? row.key() : requireNonNullElse(met.standing().rowKey(), row.key());
        boolean loses =
                met != null && met.version().supersedes(message.mutation().version());
        if (!loses) {
            add(row, marks);
        }
        if (!winnersKey.equals(row.key())) {
            add(EntityRow.removed(row.type(), loses ? row.key() : winnersKey), marks);
        }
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
