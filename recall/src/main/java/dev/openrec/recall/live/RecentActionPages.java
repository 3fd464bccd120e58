package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.recall.model.RecentActions;
import dev.openrec.recall.model.UserAction;
import dev.openrec.stream.state.StateKeyPrefix;
import dev.openrec.stream.state.StateStore;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One user's recent actions. They lie in pages of a few, each for a span of seconds, so that neither a change nor a look at
 * the newest costs more for a robot. Nothing changes in the store before {@link #save}.
 */
public final class RecentActionPages {
    private static final int PAGE_ACTIONS = 64;

    /** A page is never divided within a second, so it keeps only the first actions of a second in the order of reading. */
    private static final int MAX_ACTIONS_IN_A_SECOND = 2 * RecentActions.MAX_ACTIONS;

    private final StateStore store;
    private final String userId;

    /** The first second of each page. It reaches up to the next. */
    private final NavigableSet<Long> starts = new TreeSet<>();

    /** How often each action has happened, in the pages that are being changed. */
    private final Map<Long, NavigableMap<UserAction, Long>> changing = new HashMap<>();

    private Header header;

    /**
     * The part of a user's record that says what is due.
     *
     * @param newestTime of the actions; 0 without any
     * @param newestNamed that of any event, even one that no longer counts: an old dump of Redis may have a list made of it
     * @param withdrawn whether the stores have been told that the user has no lists
     */
    public record Header(long newestTime, long newestNamed, boolean withdrawn) {
        public static Header read(ByteReader record) {
            return new Header(record.number(), record.number(), record.flag());
        }
    }

    private RecentActionPages(StateStore store, String userId, byte @Nullable [] record) {
        this.store = store;
        this.userId = userId;
        ByteReader in = record == null ? null : new ByteReader(record);
        header = in == null ? new Header(0, 0, false) : Header.read(in);
        while (in != null && in.hasMore()) {
            starts.add(in.number());
        }
    }

    public static RecentActionPages of(StateStore store, String userId) {
        return new RecentActionPages(store, userId, store.get(keyOf(userId)));
    }

    /** Empty for a user who has no recent state. */
    public static Optional<RecentActionPages> find(StateStore store, String userId) {
        return Optional.ofNullable(store.get(keyOf(userId)))
                .map(record -> new RecentActionPages(store, userId, record));
    }

    /** With 1 to add it, -1 to take it back, or 0 if it only names the user. */
    public void change(UserAction action, int sign) {
        header = new Header(header.newestTime(), Math.max(header.newestNamed(), action.time()), false);
        if (sign != 0) {
            long start = requireNonNullElse(starts.floor(action.time()), 0L);
            starts.add(start);
            changing.computeIfAbsent(start, this::read).compute(action, (same, before) -> {
                long count = requireNonNullElse(before, 0L) + sign;
                return count > 0 ? count : null;
            });
        }
    }

    public void setWithdrawn() {
        header = new Header(header.newestTime(), header.newestNamed(), true);
    }

    public Header header() {
        return header;
    }

    /** Of what has been staged, from that second back. A page is read only when it is reached. */
    public Iterator<UserAction> newestFirst(long upTo) {
        Iterator<Long> pages = starts.headSet(upTo, true).descendingIterator();
        return new Iterator<>() {
            private ByteReader page = new ByteReader(new byte[0]);
            private @Nullable UserAction action;
            private long repeats;

            @Override
            public boolean hasNext() {
                while (repeats == 0 && (page.hasMore() || pages.hasNext())) {
                    page = page.hasMore() ? page : new ByteReader(requireNonNull(store.get(keyOf(pages.next()))));
                    action = UserAction.read(page);
                    long count = page.number();
                    repeats = action.time() <= upTo ? count : 0;
                }
                return repeats > 0;
            }

            @Override
            public UserAction next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                repeats--;
                return requireNonNull(action);
            }
        };
    }

    /** Ends its use. What is older than {@code oldestNeeded} may go. */
    public void save(long oldestNeeded) {
        long newestTime = newestTime();
        List<Long> outlived = List.copyOf(starts.headSet(requireNonNullElse(starts.floor(oldestNeeded), 0L)));
        outlived.forEach(this::drop);
        changing.forEach((start, page) -> {
            if (!outlived.contains(start)) {
                page.keySet().removeIf(action -> action.time() < oldestNeeded);
                write(start, page);
            }
        });
        ByteWriter record =
                new ByteWriter().number(newestTime).number(header.newestNamed()).flag(header.withdrawn());
        starts.forEach(record::number);
        store.put(keyOf(userId), record.toBytes());
    }

    /** Ends its use. */
    public void removeAll() {
        List.copyOf(starts).forEach(this::drop);
        store.remove(keyOf(userId));
    }

    private long newestTime() {
        for (long start : starts.descendingSet()) {
            NavigableMap<UserAction, Long> page = requireNonNullElseGet(changing.get(start), () -> read(start));
            if (!page.isEmpty()) {
                return page.firstKey().time();
            }
        }
        return 0;
    }

    /** A page that has outgrown its size sheds its newest seconds into others. */
    private void write(long start, NavigableMap<UserAction, Long> page) {
        if (page.isEmpty()) {
            drop(start);
            return;
        }
        ByteWriter out = new ByteWriter(1024);
        int written = 0;
        int inSecond = 0;
        long lastTime = -1;
        for (Map.Entry<UserAction, Long> entry : page.entrySet()) {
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

    private NavigableMap<UserAction, Long> read(long start) {
        NavigableMap<UserAction, Long> page = new TreeMap<>(UserAction.NEWEST_FIRST);
        ByteReader in = new ByteReader(requireNonNullElse(store.get(keyOf(start)), new byte[0]));
        while (in.hasMore()) {
            page.put(UserAction.read(in), in.number());
        }
        return page;
    }

    private void drop(long start) {
        starts.remove(start);
        store.remove(keyOf(start));
    }

    private byte[] keyOf(long start) {
        return StateKeyPrefix.RECENT_PAGES.key().text(userId).number(start).toBytes();
    }

    private static byte[] keyOf(String userId) {
        return StateKeyPrefix.ACTIVE_USERS.key().text(userId).toBytes();
    }
}
