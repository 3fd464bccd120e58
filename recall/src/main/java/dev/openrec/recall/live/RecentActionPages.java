package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.core.store.StateStore;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.recall.model.RecallUserEvent;
import dev.openrec.recall.model.RecentActions;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One user's recent actions in the state. They are stored in small pages, each for a span of seconds, so that adding an
 * action or reading the newest ones stays cheap even for a bot. The store does not change before {@link #save}.
 */
final class RecentActionPages {
    private static final int PAGE_ACTIONS = 64;

    /** A page is never split within a second, so one second keeps only this many distinct actions. */
    private static final int MAX_ACTIONS_IN_A_SECOND = 2 * RecentActions.MAX_ACTIONS;

    private final StateStore store;
    private final String userId;

    /** The first second of each page. A page ends where the next one starts. */
    private final NavigableSet<Long> starts = new TreeSet<>();

    /** How often each action has happened, in the pages that are being changed. */
    private final Map<Long, NavigableMap<RecallUserEvent, Long>> changing = new HashMap<>();

    private Header header;

    /**
     * The start of a user's index record, which is enough to tell whether the user's lists have expired.
     *
     * @param newestTime the time of the newest stored action; 0 if there is none
     * @param newestSeen the time of the newest event seen, even a retracted one: a Redis restored from an old dump may
     *     hold a list that includes that event
     * @param withdrawn whether the user's lists have been removed from the stores
     */
    record Header(long newestTime, long newestSeen, boolean withdrawn) {
        static Header read(ByteReader record) {
            return new Header(record.number(), record.number(), record.flag());
        }
    }

    private RecentActionPages(StateStore store, String userId, byte @Nullable [] record) {
        this.store = store;
        this.userId = userId;
        ByteReader in = record == null ? null : new ByteReader(record);
        header = in == null ? new Header(0, 0, /* withdrawn= */ false) : Header.read(in);
        while (in != null && in.hasMore()) {
            starts.add(in.number());
        }
    }

    static RecentActionPages of(StateStore store, String userId) {
        return new RecentActionPages(store, userId, store.get(keyOf(userId)));
    }

    /** Empty for a user who has no recent state. */
    static Optional<RecentActionPages> find(StateStore store, String userId) {
        return Optional.ofNullable(store.get(keyOf(userId)))
                .map(record -> new RecentActionPages(store, userId, record));
    }

    void add(RecallUserEvent action) {
        adjustCount(action, 1);
    }

    void remove(RecallUserEvent action) {
        adjustCount(action, -1);
    }

    /** Keeps the user active for as long as the action is recent, without storing the action. */
    void touch(RecallUserEvent action) {
        header = new Header(header.newestTime(), Math.max(header.newestSeen(), action.time()), /* withdrawn= */ false);
    }

    void setWithdrawn() {
        header = new Header(header.newestTime(), header.newestSeen(), /* withdrawn= */ true);
    }

    Header header() {
        return header;
    }

    /** The saved actions at or before the second {@code upTo}. Pages are read lazily. */
    Iterator<RecallUserEvent> newestFirst(long upTo) {
        Iterator<Long> pages = starts.headSet(upTo, true).descendingIterator();
        return new PeekingIterator<>() {
            private ByteReader page = new ByteReader(new byte[0]);
            private @Nullable RecallUserEvent action;
            private long repeats;

            @Override
            protected @Nullable RecallUserEvent computeNext() {
                while (repeats == 0 && (page.hasMore() || pages.hasNext())) {
                    page = page.hasMore() ? page : new ByteReader(requireNonNull(store.get(keyOf(pages.next()))));
                    action = RecallUserEvent.read(page);
                    long count = page.number();
                    repeats = action.time() <= upTo ? count : 0;
                }
                return repeats-- > 0 ? action : null;
            }
        };
    }

    /** Writes the changes, and may drop actions before {@code oldestNeeded}. Do not use this object afterwards. */
    void save(long oldestNeeded) {
        long newestTime = newestTime();
        List<Long> obsolete = List.copyOf(starts.headSet(requireNonNullElse(starts.floor(oldestNeeded), 0L)));
        obsolete.forEach(this::drop);
        changing.forEach((start, page) -> {
            if (!obsolete.contains(start)) {
                page.keySet().removeIf(action -> action.time() < oldestNeeded);
                write(start, page);
            }
        });
        ByteWriter record =
                new ByteWriter().number(newestTime).number(header.newestSeen()).flag(header.withdrawn());
        starts.forEach(record::number);
        store.put(keyOf(userId), record.toBytes());
    }

    /** Deletes all of the user's records. Do not use this object afterwards. */
    void removeAll() {
        List.copyOf(starts).forEach(this::drop);
        store.remove(keyOf(userId));
    }

    private void adjustCount(RecallUserEvent action, long difference) {
        touch(action);
        long start = requireNonNullElse(starts.floor(action.time()), 0L);
        starts.add(start);
        changing.computeIfAbsent(start, this::read).compute(action, (same, before) -> {
            long count = requireNonNullElse(before, 0L) + difference;
            return count > 0 ? count : null;
        });
    }

    private long newestTime() {
        for (long start : starts.descendingSet()) {
            NavigableMap<RecallUserEvent, Long> page = requireNonNullElseGet(changing.get(start), () -> read(start));
            if (!page.isEmpty()) {
                return page.firstKey().time();
            }
        }
        return 0;
    }

    /** Splits a page that has grown too large, by moving its newest seconds into new pages. */
    private void write(long start, NavigableMap<RecallUserEvent, Long> page) {
        if (page.isEmpty()) {
            drop(start);
            return;
        }
        ByteWriter out = new ByteWriter(1024);
        int written = 0;
        int inSecond = 0;
        long lastTime = -1;
        for (Map.Entry<RecallUserEvent, Long> entry : page.entrySet()) {
            inSecond = entry.getKey().time() == lastTime ? inSecond + 1 : 1;
            if (inSecond > MAX_ACTIONS_IN_A_SECOND) {
                continue;
            }
            if (page.size() > PAGE_ACTIONS
                    && written >= PAGE_ACTIONS / 2
                    && entry.getKey().time() != lastTime) {
                starts.add(lastTime);
                store.put(keyOf(lastTime), out.toBytes());
                out = new ByteWriter(1024);
                written = 0;
            }
            entry.getKey().write(out).number(entry.getValue());
            written++;
            lastTime = entry.getKey().time();
        }
        store.put(keyOf(start), out.toBytes());
    }

    private NavigableMap<RecallUserEvent, Long> read(long start) {
        NavigableMap<RecallUserEvent, Long> page = new TreeMap<>(RecallUserEvent.NEWEST_FIRST);
        ByteReader in = new ByteReader(requireNonNullElse(store.get(keyOf(start)), new byte[0]));
        while (in.hasMore()) {
            page.put(RecallUserEvent.read(in), in.number());
        }
        return page;
    }

    private void drop(long start) {
        starts.remove(start);
        store.remove(keyOf(start));
    }

    private byte[] keyOf(long start) {
        return StateKeyPrefix.LISTENER_PAGES.key().text(userId).number(start).toBytes();
    }

    private static byte[] keyOf(String userId) {
        return StateKeyPrefix.LISTENER_INDEX.key().text(userId).toBytes();
    }
}
