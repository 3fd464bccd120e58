package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EventSetMemberState;
import dev.openrec.core.state.StateCellKey;
import dev.openrec.core.state.StateCellStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One state record for a user and an item (or another member of an event set, such as a disliked tag). It holds how
 * many counted events the two share, and the item's state in each of the user's event sets. An event therefore reads
 * and writes one record instead of three.
 */
public final class UserItemRecord {
    /** Each event set beyond this number gets a record of its own, so that no record grows without bound. */
    private static final int MAX_SETS = 24;

    private static final String FORGOTTEN = "";

    private final StateStore store;
    private final byte[] key;
    private final List<Member> members = new ArrayList<>();
    private long events;

    public UserItemRecord(StateStore store, byte[] key, byte @Nullable [] record) {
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

    byte[] key() {
        return key;
    }

    /** Adds or retracts an event. Returns whether the user has thereby gained or lost the item. */
    boolean countEvent(AddOrRetract delta) {
        events += delta.sign();
        return events == (delta == AddOrRetract.ADD ? 1 : 0);
    }

    /**
     * Whether this record already tracks the event set, or has room for one more. {@code set} is the end of the set's
     * Redis key, which names the scene and the action.
     */
    boolean hasRoomFor(String set) {
        return members.size() < MAX_SETS || find(set) != null;
    }

    /** Adds the member if it is missing. It then stays in the record, even without events. */
    EventSetMemberState memberIn(String set) {
        Member member = find(set);
        if (member == null) {
            member = new Member(set, /* hasOtherCells= */ false, List.of());
            members.add(member);
        }
        return new EventSetMemberState(member);
    }

    /**
     * Forgets the item's place in a set, unless an event supports it. A full record gets a placeholder instead,
     * because the sets that did not fit in it are looked up only while it is full.
     */
    void forget(String set) {
        Member member = find(set);
        if (member == null || !new EventSetMemberState(member).isEmpty()) {
            return;
        }
        if (members.size() == MAX_SETS) {
            members.add(new Member(FORGOTTEN, /* hasOtherCells= */ false, List.of()));
        }
        members.remove(member);
    }

    /** Returns the record's member of each event set. Their user is the sets' owner. */
    public List<EventSetMember> members() {
        List<EventSetMember> all = new ArrayList<>(members.size());
        ByteReader in = StateKeyPrefix.readerAfterPrefix(key);
        String userId = in.text();
        String name = in.text();
        for (Member member : members) {
            if (!member.set.equals(FORGOTTEN)) {
                all.add(new EventSetMember(
                        userId,
                        new RedisKeys.EventSetKey(userId, member.set).key(),
                        name,
                        new EventSetMemberState(member).score()));
            }
        }
        return all;
    }

    List<RedisWrite> writes(Retention retention, long now) {
        List<RedisWrite> writes = new ArrayList<>(members.size());
        members()
                .forEach(member -> writes.add(new RedisWrite.OfMember(
                        member.key(), member.member(), retention.servedScore(member.key(), member.score(), now))));
        return writes;
    }

    /** Works as {@link #save}, but removes a record that has become empty. */
    void saveOrRemove() {
        if (events == 0 && members.isEmpty()) {
            store.remove(key);
        } else {
            save();
        }
    }

    void save() {
        ByteWriter record = new ByteWriter().number(events);
        for (Member member : members) {
            record.text(member.set).flag(member.hasOtherCells).number(member.times.size());
            member.times.forEach(record::number);
            if (member.otherCells != null) {
                member.otherCells.save();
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

    /**
     * The item's state in one event set, as {@link StateCellKey}s (small values, each with its own address). The usual
     * cell is a short list of event times, which is stored inside this record. Any other cell has a state key of its
     * own, and is looked up only if {@code hasOtherCells}.
     */
    private final class Member implements StateCellStore {
        final String set;
        boolean hasOtherCells;
        List<Long> times;

        @Nullable
        PackedCellGroup otherCells;

        Member(String set, boolean hasOtherCells, List<Long> times) {
            this.set = set;
            this.hasOtherCells = hasOtherCells;
            this.times = times;
        }

        @Override
        public <V> @Nullable V get(StateCellKey<V> cell) {
            if (cell instanceof StateCellKey.PackedTimes) {
                return cell.cast(new StateCellKey.Times(times));
            }
            return hasOtherCells ? cell.cast(otherCells().get(cell)) : null;
        }

        @Override
        public <V> void put(StateCellKey<V> cell, V value) {
            if (value instanceof StateCellKey.Times few) {
                times = few.seconds();
            } else {
                hasOtherCells = true;
                otherCells().set(cell, value);
            }
        }

        @Override
        public void remove(StateCellKey<?> cell) {
            if (cell instanceof StateCellKey.PackedTimes) {
                times = List.of();
            } else {
                otherCells().set(cell, null);
            }
        }

        private PackedCellGroup otherCells() {
            if (otherCells == null) {
                otherCells = new PackedCellGroup(
                        store, new ByteWriter().sized(key).text(set).toBytes(), 0);
            }
            return otherCells;
        }
    }
}
