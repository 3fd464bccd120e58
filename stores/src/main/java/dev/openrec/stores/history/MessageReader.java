package dev.openrec.stores.history;

import dev.openrec.core.message.EntityType;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Reads stored messages one at a time, without checking them. */
public interface MessageReader extends AutoCloseable {
    record Stored(EntityType type, byte[] line) {}

    /** Opens one, in any process. */
    interface Opener extends Serializable {
        MessageReader open();
    }

    /** Null at the end. */
    @Nullable
    Stored next();

    @Override
    void close();

    static MessageReader of(Location history, HistoryFile file) {
        SliceReader lines = new SliceReader(Slice.whole(history, file));
        EntityType type = file.entityType();
        return new MessageReader() {
            @Override
            public @Nullable Stored next() {
                Line line = lines.next();
                return line == null ? null : new Stored(type, line.bytes());
            }

            @Override
            public void close() {
                lines.close();
            }
        };
    }
}
