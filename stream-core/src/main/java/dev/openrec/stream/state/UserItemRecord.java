package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.state.EventSetMemberState;
import dev.openrec.core.state.StateCell;
import dev.openrec.core.state.StateCellStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One record for all that a user has to do with one item, or with one other name in a set: how many counted events
 * they have in common, and the name's place in each of the user's event sets. So an event reads and writes one record
 * where it would otherwise need three.
 */
final class UserItemRecord {
    /** Each further set has a record of its own, so that none grows without bound. */
    private static final int MAX_SETS = 24;

    private final StateStore store;
    private final byte[] key;
    private final List<Member> members = new ArrayList<>();
    private long events;

    UserItemRecord(StateStore store, byte[] key, byte @Nullable [] record) {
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
        return StateKeyPrefix.USER_ITEMS.key().text(userId).text(name);
    }

    static UserItemRecord load(StateStore store, byte[] key) {
        return new UserItemRecord(store, key, store.get(key));
    }

    byte[] key() {
        return key;
    }

    /** Counts one event more or fewer, and returns whether it was their first or their last. */
    boolean refer(int sign) {
        events += sign;
        return events == 0 || events == sign;
    }

    /** Whether the set is, or can be, in this record. {@code set} is a {@link RedisKeys.EventSetKey#rest}. */
    boolean hasRoomFor(String set) {
        return members.size() < MAX_SETS || find(set) != null;
    }

    /** The member is on record from then on, with or without events. */
    EventSetMemberState memberIn(String set) {
        Member member = find(set);
        if (member == null) {
            member = new Member(set, false, List.of());
            members.add(member);
        }
        return new EventSetMemberState(member);
    }

    List<RedisWrite> writes() {
        List<RedisWrite> writes = new ArrayList<>(members.size());
        ByteReader in = StateKeyPrefix.readerAfterPrefix(key);
        String userId = in.text();
        String name = in.text();
        for (Member member : members) {
            writes.add(new RedisWrite.OfMember(
                    new RedisKeys.EventSetKey(userId, member.set).key(),
                    name,
                    new EventSetMemberState(member).score()));
        }
        return writes;
    }

    void save() {
        ByteWriter record = new ByteWriter().number(events);
        for (Member member : members) {
            record.text(member.set).flag(member.hasMore).number(member.few.size());
            member.few.forEach(record::number);
            if (member.more != null) {
                member.more.save();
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
    private final class Member implements StateCellStore {
        final String set;
        boolean hasMore;
        List<Long> few;

        @Nullable
        PackedCellGroup more;

        Member(String set, boolean hasMore, List<Long> few) {
            this.set = set;
            this.hasMore = hasMore;
            this.few = few;
        }

        @Override
        public <V> @Nullable V get(StateCell<V> cell) {
            if (cell instanceof StateCell.FewTimes) {
                return cell.cast(new StateCell.Times(few));
            }
            return hasMore ? cell.cast(more().get(cell)) : null;
        }

        @Override
        public <V> void put(StateCell<V> cell, V value) {
            if (value instanceof StateCell.Times times) {
                few = times.seconds();
            } else {
                hasMore = true;
                more().set(cell, value);
            }
        }

        @Override
        public void remove(StateCell<?> cell) {
            if (cell instanceof StateCell.FewTimes) {
                few = List.of();
            } else {
                more().set(cell, null);
            }
        }

        private PackedCellGroup more() {
            if (more == null) {
                more = new PackedCellGroup(
                        store, new ByteWriter().sized(key).text(set).toBytes(), 0);
            }
            return more;
        }
    }
}
