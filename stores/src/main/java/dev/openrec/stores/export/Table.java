package dev.openrec.stores.export;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows on their way into a stream, which stays open. Each has a user's own cells, if any, and then ours. */
public interface Table {
    void add(CarriedRow carried, List<? extends @Nullable Object> cells) throws IOException;

    default void add(List<? extends @Nullable Object> cells) throws IOException {
        add(CarriedRow.NONE, cells);
    }

    void finish() throws IOException;
}
