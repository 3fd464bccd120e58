package dev.openrec.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.EventReader;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.state.Change;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Events. A live winner is in its set members at once, and in its entities' counters once its time counts; until then
 * it waits in a queue of due times.
 */
final class EventLedger implements Ledger {
    private static final int DUE_AT_ONCE = 2000;

    /** A small message can be about a large record, and thousands are looked up at once. */
    private static final int MOST_BYTES_LOOKED_UP = 2048;

    /** In place of a record that is too large to hold until its turn. No real one is empty. */
    private static final byte[] READ_AGAIN = {};

    private final Staged store;
    private final Unsettled unsettled;
    private long newestCounted;
    private AsOf.Now now = new AsOf.Now(0);

    /** {@code record} is how the rest is stored. It begins with the event. */
    private record Filed(Mutation.OfEvent winner, Standing standing, boolean waiting, byte[] record) {
        static Filed of(Mutation.OfEvent winner, Standing standing, boolean waiting) {
            ByteWriter record = standing.write(MutationCodec.write(new ByteWriter(160), winner));
            return new Filed(winner, standing, waiting, record.flag(waiting).toBytes());
        }
    }

    /** What the last commit has for a message's identity, and the message as it would be filed. */
    static final class Lookup {
        private final byte[] key;
        private final byte @Nullable [] committed;
        private final Filed counted;

        private Lookup(byte[] key, byte @Nullable [] committed, Filed counted) {
            this.key = key;
            this.committed = committed;
            this.counted = counted;
        }
    }

    EventLedger(Staged store, Unsettled unsettled, long newestCounted) {
        this.store = store;
        this.unsettled = unsettled;
        this.newestCounted = newestCounted;
    }

    /** The present stays where it is rather than go back to before an event that has been counted. */
    void setClock(long epochSeconds) {
        now = new AsOf.Now(
                Math.max(epochSeconds, AsOf.Now.firstToCount(newestCounted).clock()));
    }

    AsOf now() {
        return now;
    }

    long newestCounted() {
        return newestCounted;
    }

    /** From any thread. */
    Lookup lookUp(Mutation.OfEvent incoming, Standing standing) {
        byte[] key = keyOf(incoming.identity());
        byte[] committed = store.committed(key);
        return new Lookup(
                key,
                committed != null && committed.length > MOST_BYTES_LOOKED_UP ? READ_AGAIN : committed,
                Filed.of(incoming, standing, false));
    }

    @Override
    public @Nullable Met apply(Arrived arrived, Consumer<Target> marks) {
        Lookup lookup = requireNonNull(arrived.lookup());
        Mutation.OfEvent incoming = lookup.counted.winner();
        Filed stored = read(
                lookup.committed == READ_AGAIN ? store.get(lookup.key) : store.get(lookup.key, lookup.committed),
                incoming.identity());
        Met met = stored == null ? null : new Met(stored.winner().version(), stored.standing());
        if (met != null && met.version().equals(incoming.version())) {
            mark(incoming.event(), marks);
            return met;
        }
        Change change = Change.of(stored == null ? null : stored.winner(), incoming);
        if (stored != null && change.retracted() != null) {
            queue(stored, false, -1, stored.waiting() ? 0 : -1, marks);
            if (stored.waiting()) {
                store.remove(dueKey(stored.winner()));
            }
        }
        Event added = change.added();
        Filed filed = added == null || now.counts(added.time())
                ? lookup.counted
                : Filed.of(incoming, arrived.standing(), true);
        boolean wins = change.winner().version().equals(incoming.version());
        queue(filed, wins, added == null ? 0 : 1, added == null || filed.waiting() ? 0 : 1, marks);
        if (wins) {
            store.put(lookup.key, filed.record());
        }
        if (filed.waiting()) {
            store.put(dueKey(incoming), Staged.NOTHING);
        }
        return met;
    }

    /** Counts some of the events whose time has come, and returns whether there were any. */
    boolean countDue(Consumer<Target> marks, BooleanSupplier isFull) {
        List<byte[]> keys = store.keys(
                Space.DUE.start(), Space.DUE.key().fixed(now.clock() + 1).toBytes(), DUE_AT_ONCE);
        for (byte[] key : keys) {
            ByteReader due = Space.within(key);
            due.fixed();
            String identity = due.text();
            Filed waiting = requireNonNull(read(store.get(keyOf(identity)), identity));
            Filed counted = Filed.of(waiting.winner(), waiting.standing(), false);
            store.remove(key);
            store.put(keyOf(identity), counted.record());
            queue(counted, true, 0, 1, marks);
            if (isFull.getAsBoolean()) {
                break;
            }
        }
        return !keys.isEmpty();
    }

    private void queue(Filed filed, boolean staged, int inSets, int inCounts, Consumer<Target> marks) {
        Event event = filed.winner().event();
        unsettled.add(event, filed.record(), staged, inSets, inCounts);
        if (inCounts > 0) {
            newestCounted = Math.max(newestCounted, event.time());
        }
        mark(event, marks);
    }

    private static void mark(Event event, Consumer<Target> marks) {
        for (SetMember member : SetMember.namedBy(event)) {
            marks.accept(new Target.OfMember(member.userId(), member.key(), member.member()));
        }
        for (Entity entity : Entity.namedBy(event)) {
            marks.accept(new Target.OfEntity(entity));
        }
    }

    private static @Nullable Filed read(byte @Nullable [] record, String identity) {
        if (record == null) {
            return null;
        }
        ByteReader in = new ByteReader(record);
        return new Filed(MutationCodec.readEvent(in, identity), Standing.read(in), in.flag(), record);
    }

    /** Most identities begin alike, and keys sort fastest where their first bytes differ. */
    private static byte[] keyOf(String identity) {
        boolean byId = identity.startsWith(EventReader.BY_ID);
        byte[] text = identity.getBytes(UTF_8);
        return Space.EVENTS
                .key()
                .flag(byId)
                .raw(text, byId ? EventReader.BY_ID.length() : 0, text.length)
                .toBytes();
    }

    private static byte[] dueKey(Mutation.OfEvent waiting) {
        return Space.DUE
                .key()
                .fixed(AsOf.Now.firstToCount(waiting.event().time()).clock())
                .text(waiting.identity())
                .toBytes();
    }
}
