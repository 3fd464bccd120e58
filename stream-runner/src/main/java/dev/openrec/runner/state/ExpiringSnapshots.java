package dev.openrec.runner.state;

import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entities whose tiles, as last published, do not stay exact for good. */
public final class ExpiringSnapshots {
    private static final int PAGE = 10;

    private final BufferedStateStore store;
    private BufferedStateStore.@Nullable Scan pass;

    ExpiringSnapshots(BufferedStateStore store) {
        this.store = store;
    }

    /** Begins a round over all of them, unless one is under way. */
    public void beginPass() {
        pass = pass != null ? pass : store.scan(StateKeyPrefix.EXPIRING.start(), StateKeyPrefix.EXPIRING.end());
    }

    public boolean isInPass() {
        return pass != null;
    }

    /** Takes the next few off the list. The caller must publish them before the next commit, which lists them anew. */
    public List<DirtyKey> takePage() {
        List<byte[]> page = pass == null ? List.of() : pass.next(PAGE);
        pass = page.isEmpty() ? null : pass;
        page.forEach(store::remove);
        return page.stream()
                .map(key -> DirtyKeyCodec.decode(StateKeyPrefix.readerAfterPrefix(key)))
                .toList();
    }

    void add(DirtyKey.OfEntity entity) {
        store.put(
                StateKeyPrefix.EXPIRING.key().raw(DirtyKeyCodec.encode(entity)).toBytes(), BufferedStateStore.EMPTY);
    }
}
