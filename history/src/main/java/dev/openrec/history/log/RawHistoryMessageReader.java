package dev.openrec.history.log;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Exclusions;
import dev.openrec.history.files.FileLocation;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Reads stored messages one at a time, without parsing them. */
public interface RawHistoryMessageReader extends AutoCloseable {
    record RawMessage(EntityType type, byte[] line, Exclusions exclusions) {
        /** Rejects an excluded message too. History has one only before its file is rewritten, or from a backup. */
        public Message parse() throws RejectionException {
            return exclusions.check(Message.parse(line, type));
        }
    }

    /** Opens a reader. An opener can be sent to another process. */
    interface Opener extends Serializable {
        RawHistoryMessageReader open();
    }

    /** Returns null at the end. */
    @Nullable
    RawMessage next();

    @Override
    void close();

    static RawHistoryMessageReader of(FileLocation history, HistoryFile file, Exclusions exclusions) {
        return new HistorySliceReader(HistoryFileSlice.whole(history, file).excluding(exclusions));
    }
}
