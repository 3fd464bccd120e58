package dev.openrec.runner.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.Mutation;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.state.DirtyKey;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.StateKeyPrefix;
import dev.openrec.stream.state.WinnerProvenance;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Events, and the queue of due times in which some of them wait. */
final class EventLedger implements WinnerLedger {
    private static final int DUE_AT_ONCE = 2000;

    /** A small message can be about a large record, and thousands are looked up at once. */
    private static final int MOST_BYTES_LOOKED_UP = 2048;

    /** In place of a record that is too large to hold until its turn. No real one is empty. */
    private static final byte[] READ_AGAIN = {};

    private final BufferedStateStore store;
    private final PendingEntityDeltas pendingDeltas;
    private StreamListener listener = StreamListener.NONE;
    private long newestCounted;
    private AsOf.Now now = new AsOf.Now(0);

    /** What the last commit has for a message's identity, and the message as it would be filed. */
    static final class Lookup {
        private final byte[] key;
        private final byte @Nullable [] committed;
        private final EventLedgerEntry counted;

        private Lookup(byte[] key, byte @Nullable [] committed, EventLedgerEntry counted) {
            this.key = key;
            this.committed = committed;
            this.counted = counted;
        }
    }

    EventLedger(BufferedStateStore store, PendingEntityDeltas unsettled, long newestCounted) {
        this.store = store;
        this.pendingDeltas = unsettled;
        this.newestCounted = newestCounted;
    }

    void setListener(StreamListener listener) {
        this.listener = listener;
    }

    void setClock(long epochSeconds) {
        now = AsOf.Now.counting(newestCounted, epochSeconds);
    }

    AsOf now() {
        return now;
    }

    boolean hasPendingDeltas() {
        return !pendingDeltas.isEmpty();
    }

    long newestCounted() {
        return newestCounted;
    }

    /** From any thread. */
    Lookup lookUp(Mutation.OfEvent incoming, WinnerProvenance provenance) {
        byte[] key = keyOf(incoming.identity());
        byte[] committed = store.committed(key);
        return new Lookup(
                key,
                committed != null && committed.length > MOST_BYTES_LOOKED_UP ? READ_AGAIN : committed,
                EventLedgerEntry.counted(incoming, provenance));
    }

    @Override
    public @Nullable PreviousWinner apply(PreparedMessage prepared, Consumer<DirtyKey> marks) {
        Lookup lookup = requireNonNull(prepared.lookup());
        Mutation.OfEvent incoming = lookup.counted.winner();
        byte[] record =
                lookup.committed == READ_AGAIN ? store.get(lookup.key) : store.get(lookup.key, lookup.committed);
        EventLedgerEntry stored = record == null ? null : EventLedgerEntry.read(record, incoming.identity());
        PreviousWinner previous = stored == null ? null : stored.asPreviousWinner();
        if (previous != null && previous.isRepeatedBy(incoming.version())) {
            mark(incoming.event(), marks);
        } else {
            lookup.counted.resolveAgainst(stored, now, new LedgerEffects(lookup.key, marks));
        }
        return previous;
    }

    /** Counts some of the events whose time has come, and returns whether there were any. */
    boolean countDue(Consumer<DirtyKey> marks, BooleanSupplier isFull) {
        List<byte[]> keys = store.keys(
                StateKeyPrefix.FUTURE_EVENTS.start(),
                StateKeyPrefix.FUTURE_EVENTS.key().fixed(now.clock() + 1).toBytes(),
                DUE_AT_ONCE);
        for (byte[] key : keys) {
            ByteReader due = StateKeyPrefix.readerAfterPrefix(key);
            due.fixed();
            String identity = due.text();
            byte[] filedAt = keyOf(identity);
            store.remove(key);
            EventLedgerEntry.read(requireNonNull(store.get(filedAt)), identity)
                    .startCounting(new LedgerEffects(filedAt, marks));
            if (isFull.getAsBoolean()) {
                break;
            }
        }
        return !keys.isEmpty();
    }

    private static void mark(Event event, Consumer<DirtyKey> marks) {
        DirtyKey.membersNamedBy(event, marks);
        for (Entity entity : Entity.namedBy(event)) {
            marks.accept(new DirtyKey.OfEntity(entity));
        }
    }

    /** Most identities begin alike, and keys sort fastest where their first bytes differ. */
    private static byte[] keyOf(String identity) {
        boolean byId = identity.startsWith(EventParser.BY_ID);
        byte[] text = identity.getBytes(UTF_8);
        return StateKeyPrefix.EVENTS
                .key()
                .flag(byId)
                .raw(text, byId ? EventParser.BY_ID.length() : 0, text.length)
                .toBytes();
    }

    private static byte[] dueKey(EventLedgerEntry waiting) {
        return StateKeyPrefix.FUTURE_EVENTS
                .key()
                .fixed(waiting.dueSecond())
                .text(waiting.winner().identity())
                .toBytes();
    }

    /** For the identity with this key. */
    private final class LedgerEffects implements EventLedgerEntry.Effects {
        private final byte[] key;
        private final Consumer<DirtyKey> marks;

        LedgerEffects(byte[] key, Consumer<DirtyKey> marks) {
            this.key = key;
            this.marks = marks;
        }

        @Override
        public void applyDelta(EventLedgerEntry of, boolean filed, int inSets, int inCounts) {
            Event event = of.winner().event();
            pendingDeltas.add(event, of.record(), filed, inSets, inCounts);
            if (inCounts > 0) {
                newestCounted = Math.max(newestCounted, event.time());
                listener.onEventCounted(event);
            } else if (inCounts < 0) {
                listener.onEventRetracted(event);
            } else {
                listener.onEventUnchanged(event);
            }
            mark(event, marks);
        }

        @Override
        public void storeWinner(EventLedgerEntry winner) {
            store.put(key, winner.record());
            if (winner.waiting()) {
                store.put(dueKey(winner), BufferedStateStore.EMPTY);
            }
        }

        @Override
        public void cancelTimer(EventLedgerEntry replaced) {
            store.remove(dueKey(replaced));
        }
    }
}
