package dev.openrec.stream.state;

import static java.util.Objects.requireNonNull;

import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Target;
import dev.openrec.stream.records.TargetKeys;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What has to be published, but not at once. It is read in the order of publishing, and never all held in memory. */
public final class Backlog {
    private static final int PAGE = 2000;

    /** Pairs are small, and quick to publish. */
    private static final int PAGE_OF_PAIRS = 20_000;

    private final Staged store;
    private Staged.@Nullable Scan everything;
    private Staged.@Nullable Scan marked;
    private boolean atPairs;

    Backlog(Staged store) {
        this.store = store;
        this.marked = allMarked();
    }

    /** Marks are durable with the next commit. */
    public void addAll(Collection<Target> targets) {
        for (Target target : targets) {
            store.put(Space.BACKLOG.key().raw(TargetKeys.of(target)).toBytes(), Staged.NOTHING);
        }
        if (!targets.isEmpty()) {
            marked = allMarked();
        }
    }

    /** Adds all that Redis serves. This is not durable: Redis's own receipt says whether it is complete. */
    public void addEverything() {
        everything = store.scan(Space.ITEMS.start(), Space.PAIRS.end());
    }

    /** Whether {@link #addEverything} has yet to be worked off. */
    public boolean hasEverything() {
        return everything != null;
    }

    public boolean mayHaveMore() {
        return everything != null || marked != null;
    }

    /** Takes the next few targets, which the caller must publish before the next commit. */
    public List<Target> take() {
        if (everything != null) {
            List<KeyValues.Entry> page = everything.nextEntries(atPairs ? PAGE_OF_PAIRS : PAGE);
            atPairs = !page.isEmpty() && page.get(0).key()[0] == Space.PAIRS.tag;
            everything = page.isEmpty() ? null : everything;
            return page.stream()
                    .map(entry -> TargetKeys.served(entry.key(), requireNonNull(entry.value())))
                    .toList();
        }
        List<byte[]> page = marked == null ? List.of() : marked.next(PAGE);
        marked = page.isEmpty() ? null : marked;
        page.forEach(store::remove);
        return page.stream().map(key -> TargetKeys.read(Space.within(key))).toList();
    }

    /** The targets, with every member of each user whose event sets they touch. The state must be settled. */
    public List<Target> withWholeEventSets(List<Target> inOrder) {
        return WholeSets.around(inOrder, store);
    }

    /** The order in which targets must be published. */
    public static List<Target> inOrder(Collection<Target> targets) {
        return targets.stream()
                .sorted(Comparator.comparing(TargetKeys::spaceOf))
                .toList();
    }

    private Staged.Scan allMarked() {
        return store.scan(Space.BACKLOG.start(), Space.BACKLOG.end());
    }
}
