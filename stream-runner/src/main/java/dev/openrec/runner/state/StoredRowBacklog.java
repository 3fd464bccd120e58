package dev.openrec.runner.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import java.util.Optional;

/** Records from which folder of history onwards the HBase rows have yet to be written. Folders are ordered by path. */
public final class StoredRowBacklog {
    private static final byte[] KEY =
            StateKeyPrefix.METADATA.key().text("row backlog").toBytes();

    private final StateStore store;

    StoredRowBacklog(StateStore store) {
        this.store = store;
    }

    /** Returns empty if no row is left to write. */
    public Optional<String> firstFolder() {
        return Optional.ofNullable(store.get(KEY)).map(stored -> new ByteReader(stored).text());
    }

    public void startAt(String folder) {
        store.put(KEY, new ByteWriter().text(folder).toBytes());
    }

    public void clear() {
        store.remove(KEY);
    }
}
