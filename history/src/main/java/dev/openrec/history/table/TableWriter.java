package dev.openrec.history.table;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows on their way into a stream, which stays open. Each has a user's own cells, if any, and then ours. */
public interface TableWriter {
    void add(PassThroughRow carried, List<? extends @Nullable Object> cells) throws IOException;

    default void add(List<? extends @Nullable Object> cells) throws IOException {
        add(PassThroughRow.NONE, cells);
    }

    void finish() throws IOException;
}
