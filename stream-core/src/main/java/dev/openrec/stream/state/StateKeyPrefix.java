package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.List;

/** The ranges of the state's keys. Those of targets come first, in the order that they are published. */
public enum StateKeyPrefix {
    /** rec-server drops a candidate that has no item. */
    ITEMS(1),
    SCENES(2),
    USERS(3),
    /** A user's snapshot fences batch jobs off the user's sets, so it precedes their members. */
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
    EXPIRING(16),
    /** Has no keys of its own: it tags a member in the backlog, which is filed in a pair. */
    MEMBERS(17),
    /** The last three belong to the stream's listener, if it has one. A listener can scan only its index. */
    LISTENER_INDEX(18),
    LISTENER_PAGES(19),
    LISTENER_COUNTS(20);

    private static final List<StateKeyPrefix> BY_TAG = List.of(values());

    public final int tag;

    StateKeyPrefix(int tag) {
        this.tag = tag;
    }

    public static StateKeyPrefix ofTag(int tag) {
        return BY_TAG.get(tag - 1);
    }

    /** Whether its keys are listed between commits. Keeping those in order costs too much for the large spaces. */
    public boolean isScannedBetweenCommits() {
        return this == FUTURE_EVENTS
                || this == SCENE_ITEMS
                || this == DIRTY_KEYS
                || this == FILES
                || this == EXPIRING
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

    /** Reads what follows a key's tag. */
    public static ByteReader readerAfterPrefix(byte[] key) {
        ByteReader in = new ByteReader(key);
        in.tag();
        return in;
    }
}
