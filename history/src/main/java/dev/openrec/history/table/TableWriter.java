package dev.openrec.history.table;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes rows to a stream, and leaves the stream open. A row has the user's own cells, if any, and then openrec's. */
public interface TableWriter {
    void add(PassThroughRow passThrough, List<? extends @Nullable Object> cells) throws IOException;

    default void add(List<? extends @Nullable Object> cells) throws IOException {
        add(PassThroughRow.NONE, cells);
    }

    void finish() throws IOException;
}
