package dev.openrec.stream.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.EventReader;
import dev.openrec.core.message.Mutation;
import dev.openrec.stream.records.FiledEvent;
import dev.openrec.stream.records.Met;
import dev.openrec.stream.records.Space;
import dev.openrec.stream.records.Standing;
import dev.openrec.stream.records.Target;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Events, and the queue of due times in which some of them wait. */
final class EventLedger implements Ledger {
    private static final int DUE_AT_ONCE = 2000;

    /** A small message can be about a large record, and thousands are looked up at once. */
    private static final int MOST_BYTES_LOOKED_UP = 2048;

    /** In place of a record that is too large to hold until its turn. No real one is empty. */
    private static final byte[] READ_AGAIN = {};

    private final Staged store;
    private final Unsettled unsettled;
    private final @Nullable RecallState recall;
    private long newestCounted;
    private AsOf.Now now = new AsOf.Now(0);

    /** What the last commit has for a message's identity, and the message as it would be filed. */
    static final class Lookup {
        private final byte[] key;
        private final byte @Nullable [] committed;
        private final FiledEvent counted;

        private Lookup(byte[] key, byte @Nullable [] committed, FiledEvent counted) {
            this.key = key;
            this.committed = committed;
            this.counted = counted;
        }
    }

    EventLedger(Staged store, Unsettled unsettled, @Nullable RecallState recall, long newestCounted) {
        this.store = store;
        this.unsettled = unsettled;
        this.recall = recall;
        this.newestCounted = newestCounted;
    }

    void setClock(long epochSeconds) {
        now = AsOf.Now.counting(newestCounted, epochSeconds);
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
                FiledEvent.counted(incoming, standing));
    }

    @Override
    public @Nullable Met apply(Arrived arrived, Consumer<Target> marks) {
        Lookup lookup = requireNonNull(arrived.lookup());
        Mutation.OfEvent incoming = lookup.counted.winner();
        byte[] record =
                lookup.committed == READ_AGAIN ? store.get(lookup.key) : store.get(lookup.key, lookup.committed);
        FiledEvent stored = record == null ? null : FiledEvent.read(record, incoming.identity());
        Met met = stored == null ? null : stored.met();
        if (met != null && met.isRepeatedBy(incoming.version())) {
            mark(incoming.event(), marks);
        } else {
            lookup.counted.meet(stored, now, new Filing(lookup.key, marks));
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
            byte[] filedAt = keyOf(identity);
            store.remove(key);
            FiledEvent.read(requireNonNull(store.get(filedAt)), identity).count(new Filing(filedAt, marks));
            if (isFull.getAsBoolean()) {
                break;
            }
        }
        return !keys.isEmpty();
    }

    private static void mark(Event event, Consumer<Target> marks) {
        Target.membersNamedBy(event, marks);
        for (Entity entity : Entity.namedBy(event)) {
            marks.accept(new Target.OfEntity(entity));
        }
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

    private static byte[] dueKey(FiledEvent waiting) {
        return Space.DUE
                .key()
                .fixed(waiting.dueSecond())
                .text(waiting.winner().identity())
                .toBytes();
    }

    /** For the identity with this key. */
    private final class Filing implements FiledEvent.Effects {
        private final byte[] key;
        private final Consumer<Target> marks;

        Filing(byte[] key, Consumer<Target> marks) {
            this.key = key;
            this.marks = marks;
        }

        @Override
        public void step(FiledEvent of, boolean filed, int inSets, int inCounts) {
            Event event = of.winner().event();
            unsettled.add(event, of.record(), filed, inSets, inCounts);
            if (recall != null) {
                recall.takeEvent(event, inCounts);
            }
            if (inCounts > 0) {
                newestCounted = Math.max(newestCounted, event.time());
            }
            mark(event, marks);
        }

        @Override
        public void file(FiledEvent winner) {
            store.put(key, winner.record());
            if (winner.waiting()) {
                store.put(dueKey(winner), Staged.NOTHING);
            }
        }

        @Override
        public void stopWaiting(FiledEvent replaced) {
            store.remove(dueKey(replaced));
        }
    }
}
