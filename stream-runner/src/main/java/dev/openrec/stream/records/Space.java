package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.List;

/** The ranges of the state's keys. Those of targets come first, in the order that they are published. */
public enum Space {
    /** rec-server drops a candidate that has no item. */
    ITEMS(1),
    SCENES(2),
    USERS(3),
    /** A user's snapshot fences batch jobs off the user's sets, so it precedes their members. */
    ENTITIES(4),
    PAIRS(5),
    ROWS(6),
    CELLS(7),
    EVENTS(8),
    DUE(9),
    SCENE_ITEMS(10),
    BACKLOG(11),
    FILES(12),
    BOOKMARK(13),
    SHELVES(14),
    UNSETTLED(15),
    EXPIRING(16),
    /** Has no keys of its own: it tags a member in the backlog, which is filed in a pair. */
    MEMBERS(17),
    /** This and those after it have keys only with recall. */
    ACTIVE_USERS(18),
    RECENT_PAGES(19),
    BANS(20);

    private static final List<Space> BY_TAG = List.of(values());

    public final int tag;

    Space(int tag) {
        this.tag = tag;
    }

    public static Space tagged(int tag) {
        return BY_TAG.get(tag - 1);
    }

    /** Whether its keys are listed between commits. Keeping those in order costs too much for the large spaces. */
    public boolean isListed() {
        return this == DUE
                || this == SCENE_ITEMS
                || this == BACKLOG
                || this == FILES
                || this == EXPIRING
                || this == ACTIVE_USERS;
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
    public static ByteReader within(byte[] key) {
        ByteReader in = new ByteReader(key);
        in.tag();
        return in;
    }
}
