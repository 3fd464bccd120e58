package dev.openrec.runner.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.DirtyKeyCodec;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.StateKeyPrefix;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has to be published, but not at once. It is read in the order of publishing, and never all held in memory. */
public final class StoredDirtyKeys {
    private static final int PAGE = 2000;

    /** Pairs are small, and quick to publish. */
    private static final int PAGE_OF_PAIRS = 20_000;

    private final BufferedStateStore store;
    private BufferedStateStore.@Nullable Scan everything;
    private BufferedStateStore.@Nullable Scan marked;
    private boolean atPairs;

    StoredDirtyKeys(BufferedStateStore store) {
        this.store = store;
        this.marked = allMarked();
    }

    /** Marks are durable with the next commit. */
    public void addAll(Collection<DirtyKey> targets) {
        for (DirtyKey dirtyKey : targets) {
            store.put(
                    StateKeyPrefix.DIRTY_KEYS
                            .key()
                            .raw(DirtyKeyCodec.encode(dirtyKey))
                            .toBytes(),
                    BufferedStateStore.EMPTY);
        }
        if (!targets.isEmpty()) {
            marked = allMarked();
        }
    }

    /** Adds all that Redis serves. This is not durable: Redis's own receipt says whether it is complete. */
    public void startRepublish() {
        everything = store.scan(StateKeyPrefix.ITEMS.start(), StateKeyPrefix.USER_ITEMS.end());
    }

    /** Whether {@link #startRepublish} has yet to be worked off. */
    public boolean isRepublishing() {
        return everything != null;
    }

    public boolean mayHaveMore() {
        return everything != null || marked != null;
    }

    /** Takes the next few targets, which the caller must publish before the next commit. */
    public List<DirtyKey> takePage() {
        if (everything != null) {
            List<DurableKeyValueStore.Entry> page = everything.nextEntries(atPairs ? PAGE_OF_PAIRS : PAGE);
            atPairs = !page.isEmpty() && page.get(0).key()[0] == StateKeyPrefix.USER_ITEMS.tag;
            everything = page.isEmpty() ? null : everything;
            return page.stream()
                    .map(entry -> DirtyKeyCodec.ofServedRecord(entry.key(), requireNonNull(entry.value())))
                    .toList();
        }
        List<byte[]> page = marked == null ? List.of() : marked.next(PAGE);
        marked = page.isEmpty() ? null : marked;
        page.forEach(store::remove);
        return page.stream()
                .map(key -> DirtyKeyCodec.decode(StateKeyPrefix.readerAfterPrefix(key)))
                .toList();
    }

    /** The targets, with every member of each user whose event sets they touch. The state must be settled. */
    public List<DirtyKey> withWholeEventSets(List<DirtyKey> inOrder) {
        return WholeEventSets.expand(inOrder, store);
    }

    /** The order in which targets must be published. */
    public static List<DirtyKey> inOrder(Collection<DirtyKey> targets) {
        return targets.stream()
                .sorted(Comparator.comparing(DirtyKeyCodec::prefixOf))
                .toList();
    }

    private BufferedStateStore.Scan allMarked() {
        return store.scan(StateKeyPrefix.DIRTY_KEYS.start(), StateKeyPrefix.DIRTY_KEYS.end());
    }
}
