package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.List;

/**
 * The first byte of a state key, which says what kind of record it is. The prefixes of served values are declared in
 * the order in which their dirty keys must be flushed.
 */
public enum StateKeyPrefix {
    /** Items are flushed first, because a reader drops a candidate in a set if the item is missing. */
    ITEMS(1),
    SCENES(2),
    USERS(3),
    /** A user's snapshot fences batch jobs off the user's sets, so it is flushed before their members. */
    ENTITIES(4),
    USER_ITEMS(5),
    ROWS(6),
    CELLS(7),
    EVENTS(8),
    FUTURE_EVENTS(9),
    SCENE_ITEMS(10),
    DIRTY_KEYS(11),
    FILES(12),
    METADATA(13),
    CELL_GROUPS(14),
    PENDING_DELTAS(15),
    /** For each entity whose snapshot must be written again, the time of its entry under {@link #RENEWAL_TIMERS}. */
    RENEWAL_TIMES(16),
    /** Tags only the dirty key of a set member. The member's state is under {@link #USER_ITEMS}. */
    MEMBERS(17),
    /** This prefix and the next two belong to the stream's listener, if it has one. A listener can scan only its index. */
    LISTENER_INDEX(18),
    LISTENER_PAGES(19),
    LISTENER_COUNTS(20),
    /** Only in generations; see {@link EventSetSize}. */
    EVENT_SET_SIZES(21),

    /** Only in generations: the latest event time among a user's losers and tombstones. */
    LATEST_LOSER_TIMES(22),
    /** The entities whose snapshots must be written again, in the order of their times. */
    RENEWAL_TIMERS(23);

    private static final List<StateKeyPrefix> BY_TAG = List.of(values());

    public final int tag;

    StateKeyPrefix(int tag) {
        this.tag = tag;
    }

    public static StateKeyPrefix ofTag(int tag) {
        return BY_TAG.get(tag - 1);
    }

    /** Whether scans must see uncommitted keys. Keeping those sorted would cost too much for the large prefixes. */
    public boolean isScannedBetweenCommits() {
        return this == FUTURE_EVENTS
                || this == SCENE_ITEMS
                || this == DIRTY_KEYS
                || this == FILES
                || this == RENEWAL_TIMERS
                || this == LISTENER_INDEX;
    }

    public ByteWriter key() {
        return new ByteWriter().tag(tag);
    }

    public byte[] start() {
        return new byte[] {(byte) tag};
    }

    public byte[] end() {
        return new byte[] {(byte) (tag + 1)};
    }

    public static ByteReader readerAfterPrefix(byte[] key) {
        ByteReader in = new ByteReader(key);
        in.tag();
        return in;
    }
}
