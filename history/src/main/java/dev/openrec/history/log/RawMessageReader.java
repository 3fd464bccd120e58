package dev.openrec.history.log;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Reads stored messages one at a time, without checking them. */
public interface RawMessageReader extends AutoCloseable {
    record RawMessage(EntityType type, byte[] line) {}

    /** Opens one, in any process. */
    interface Opener extends Serializable {
        RawMessageReader open();
    }

    /** Null at the end. */
    @Nullable
    RawMessage next();

    @Override
    void close();

    static RawMessageReader of(FileLocation history, HistoryFile file) {
        HistorySliceReader lines = new HistorySliceReader(HistoryFileSlice.whole(history, file));
        EntityType type = file.entityType();
        return new RawMessageReader() {
            @Override
            public @Nullable RawMessage next() {
                TextLine line = lines.nextLine();
                return line == null ? null : new RawMessage(type, line.bytes());
            }

            @Override
            public void close() {
                lines.close();
            }
        };
    }
}
