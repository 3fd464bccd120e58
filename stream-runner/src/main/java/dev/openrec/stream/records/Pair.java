package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.Write;
import dev.openrec.core.state.Cell;
import dev.openrec.core.state.Cells;
import dev.openrec.core.state.MemberState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One record for all that a user has to do with one item, or with one other name in a set: how many counted events
 * they have in common, and the name's place in each of the user's event sets. So an event reads and writes one record
 * where it would otherwise need three.
 */
final class Pair {
    /** Each further set has a record of its own, so that none grows without bound. */
    private static final int MOST_SETS = 24;

    private final Records store;
    private final byte[] key;
    private final List<Member> members = new ArrayList<>();
    private long events;

    Pair(Records store, byte[] key, byte @Nullable [] record) {
        this.store = store;
        this.key = key;
        if (record != null) {
            ByteReader in = new ByteReader(record);
            events = in.number();
            while (in.hasMore()) {
                members.add(new Member(in.text(), in.flag(), in.list(ByteReader::number)));
            }
        }
    }

    static ByteWriter keyOf(String userId, String name) {
        return Space.PAIRS.key().text(userId).text(name);
    }

    static Pair at(Records store, byte[] key) {
        return new Pair(store, key, store.get(key));
    }

    byte[] key() {
        return key;
    }

    /** Counts one event more or fewer, and returns whether it was their first or their last. */
    boolean refer(int sign) {
        events += sign;
        return events == 0 || events == sign;
    }

    /** Whether the set is, or can be, in this record. {@code set} is a {@link Keys.SetOfUser#rest}. */
    boolean takes(String set) {
        return members.size() < MOST_SETS || find(set) != null;
    }

    /** The member is on record from then on, with or without events. */
    MemberState memberIn(String set) {
        Member member = find(set);
        if (member == null) {
            member = new Member(set, false, List.of());
            members.add(member);
        }
        return new MemberState(member);
    }

    List<Write> writes() {
        List<Write> writes = new ArrayList<>(members.size());
        ByteReader in = Space.within(key);
        String userId = in.text();
        String name = in.text();
        for (Member member : members) {
            writes.add(new Write.OfMember(
                    new Keys.SetOfUser(userId, member.set).key(), name, new MemberState(member).score()));
        }
        return writes;
    }

    void stage() {
        ByteWriter record = new ByteWriter().number(events);
        for (Member member : members) {
            record.text(member.set).flag(member.hasMore).number(member.few.size());
            member.few.forEach(record::number);
            if (member.more != null) {
                member.more.stage();
            }
        }
        store.put(key, record.toBytes());
    }

    private @Nullable Member find(String set) {
        for (Member member : members) {
            if (member.set.equals(set)) {
                return member;
            }
        }
        return null;
    }

    /** Its few times are in the pair's record. Other cells are looked for only if it has ever had one. */
    private final class Member implements Cells {
        final String set;
        boolean hasMore;
        List<Long> few;

        @Nullable
        Shelf more;

        Member(String set, boolean hasMore, List<Long> few) {
            this.set = set;
            this.hasMore = hasMore;
            this.few = few;
        }

        @Override
        public <V> @Nullable V get(Cell<V> cell) {
            if (cell instanceof Cell.FewTimes) {
                return cell.type().cast(new Cell.Times(few));
            }
            return hasMore ? cell.type().cast(more().get(cell)) : null;
        }

        @Override
        public <V> void put(Cell<V> cell, V value) {
            if (value instanceof Cell.Times times) {
                few = times.seconds();
            } else {
                hasMore = true;
                more().set(cell, value);
            }
        }

        @Override
        public void remove(Cell<?> cell) {
            if (cell instanceof Cell.FewTimes) {
                few = List.of();
            } else {
                more().set(cell, null);
            }
        }

        private Shelf more() {
            if (more == null) {
                more = new Shelf(store, new ByteWriter().sized(key).text(set).toBytes(), 0);
            }
            return more;
        }
    }
}
