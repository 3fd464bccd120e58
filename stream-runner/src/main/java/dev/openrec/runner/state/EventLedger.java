package dev.openrec.runner.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.EventParser;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.store.DirtyKey;
import dev.openrec.core.store.EventDelta;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.history.tables.BucketHash;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.state.EventLedgerEntry;
import dev.openrec.stream.state.PreviousWinner;
import dev.openrec.stream.state.WinnerProvenance;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stores the winner of each event identity, and a timer for each event whose time is in the future. */
final class EventLedger {
    private static final int MAX_DUE_EVENTS_PER_CALL = 2000;

    /** A lookup does not keep a larger record, because thousands of lookups are in memory at once. */
    private static final int MAX_LOOKUP_BYTES = 2048;

    /** Stands in a lookup for a record that was too large to keep. No real record is empty. */
    private static final byte[] READ_AGAIN = {};

    private final BufferedStateStore store;
    private final UnappliedEventDeltas pendingDeltas;
    private StreamListener listener = StreamListener.NONE;
    private long newestCounted;

    /** The keys are grouped by the buckets of the seed that the state was loaded from, so that each is copied as it is. */
    private int buckets;

    private AsOfTime.Now now = new AsOfTime.Now(0);

    /** The committed record of a message's identity, and the entry to store if the message wins and counts. */
    record Lookup(byte[] key, byte @Nullable [] committed, EventLedgerEntry counted) {}

    EventLedger(BufferedStateStore store, UnappliedEventDeltas pendingDeltas, long newestCounted, int buckets) {
        this.buckets = buckets;
        this.store = store;
        this.pendingDeltas = pendingDeltas;
        this.newestCounted = newestCounted;
    }

    void setListener(StreamListener listener) {
        this.listener = listener;
    }

    void setClock(long epochSeconds) {
        now = AsOfTime.Now.counting(newestCounted, epochSeconds);
    }

    AsOfTime now() {
        return now;
    }

    boolean hasPendingDeltas() {
        return !pendingDeltas.isEmpty();
    }

    long newestCounted() {
        return newestCounted;
    }

    int buckets() {
        return buckets;
    }

    /** Prepares an empty ledger for the entries of a seed. */
    void beginLoad(int seedBuckets, long newestInSeed) {
        buckets = seedBuckets;
        newestCounted = newestInSeed;
    }

    /** Sets the timer of an entry that was loaded in bulk, or tells the listener that the event counts. */
    void registerLoaded(EventLedgerEntry entry) {
        if (entry.waiting()) {
            store.put(timerKey(entry), BufferedStateStore.EMPTY);
        }
        if (entry.waiting() || entry.winner().version().deleted()) {
            listener.onEventUnchanged(entry.winner().event());
        } else {
            listener.onEventCounted(entry.winner().event());
        }
    }

    @Nullable
    PreviousWinner winnerOf(String identity) {
        byte[] record = store.get(keyOf(identity));
        return record == null ? null : EventLedgerEntry.read(record, identity).asPreviousWinner();
    }

    /** Any thread may call this. */
    Lookup lookUp(Mutation.OfEvent incoming, WinnerProvenance provenance) {
        byte[] key = keyOf(incoming.identity());
        byte[] committed = store.committed(key);
        return new Lookup(
                key,
                committed != null && committed.length > MAX_LOOKUP_BYTES ? READ_AGAIN : committed,
                EventLedgerEntry.counted(incoming, provenance));
    }

    /**
     * Stores the event if it wins, and returns the previous winner, or null for a new identity. Every key that the
     * event or the replaced winner names is reported as dirty, whether or not its value has changed.
     */
    @Nullable
    PreviousWinner apply(MessageWithLedgerLookup prepared, Consumer<DirtyKey> onDirty) {
        Lookup lookup = requireNonNull(prepared.lookup());
        Mutation.OfEvent incoming = lookup.counted.winner();
        byte[] record =
                lookup.committed == READ_AGAIN ? store.get(lookup.key) : store.get(lookup.key, lookup.committed);
        EventLedgerEntry stored = record == null ? null : EventLedgerEntry.read(record, incoming.identity());
        PreviousWinner previous = stored == null ? null : stored.asPreviousWinner();
        if (previous != null && previous.isRepeatedBy(incoming.version())) {
            reportDirtyKeys(incoming.event(), onDirty);
        } else {
            lookup.counted.resolveAgainst(stored, now, new LedgerEffects(lookup.key, onDirty));
        }
        return previous;
    }

    /** Counts some of the events whose time has come, and returns whether there were any. */
    boolean countDue(Consumer<DirtyKey> onDirty, BooleanSupplier isFull) {
        byte[] end = StateKeyPrefix.FUTURE_EVENTS.key().fixed(now.clock() + 1).toBytes();
        var timers = store.scan(StateKeyPrefix.FUTURE_EVENTS.start(), end).nextEntries(MAX_DUE_EVENTS_PER_CALL);
        for (var timer : timers) {
            ByteReader due = StateKeyPrefix.readerAfterPrefix(timer.key());
            due.fixed();
            String identity = due.text();
            byte[] key = keyOf(identity);
            store.remove(timer.key());
            EventLedgerEntry.read(requireNonNull(store.get(key)), identity)
                    .startCounting(new LedgerEffects(key, onDirty));
            if (isFull.getAsBoolean()) {
                break;
            }
        }
        return !timers.isEmpty();
    }

    private static void reportDirtyKeys(Event event, Consumer<DirtyKey> onDirty) {
        DirtyKey.membersNamedBy(event, onDirty);
        for (EntityRef entity : EntityRef.namedBy(event)) {
            onDirty.accept(new DirtyKey.OfEntity(entity));
        }
    }

    private byte[] keyOf(String identity) {
        return keyOf(BucketHash.bucketOf(BucketHash.of(identity), buckets), identity);
    }

    /**
     * A bucket's keys sort as their identities do. A tag replaces the usual prefix of an identity, because keys sort
     * faster if their first bytes differ.
     */
    static byte[] keyOf(int bucket, String identity) {
        int order = identity.startsWith(EventParser.BY_ID) ? 0 : Integer.signum(identity.compareTo(EventParser.BY_ID));
        byte[] text = identity.getBytes(UTF_8);
        return StateKeyPrefix.EVENTS
                .key()
                .number(bucket)
                .tag(1 + order)
                .raw(text, order == 0 ? EventParser.BY_ID.length() : 0, text.length)
                .toBytes();
    }

    private static byte[] timerKey(EventLedgerEntry waiting) {
        return StateKeyPrefix.FUTURE_EVENTS
                .key()
                .fixed(waiting.dueSecond())
                .text(waiting.winner().identity())
                .toBytes();
    }

    /** Applies the effects of one mutation, whose identity is stored under {@code key}. */
    private final class LedgerEffects implements EventLedgerEntry.Effects {
        private final byte[] key;
        private final Consumer<DirtyKey> onDirty;

        /** The winner's record, once it is stored. The store counts its memory, so a delta must not count it again. */
        private byte @Nullable [] storedRecord;

        LedgerEffects(byte[] key, Consumer<DirtyKey> onDirty) {
            this.key = key;
            this.onDirty = onDirty;
        }

        @Override
        public void applyDelta(EventLedgerEntry entry, EventDelta delta) {
            Event event = entry.winner().event();
            pendingDeltas.add(event, entry.record(), delta);
            if (entry.record() != storedRecord) {
                pendingDeltas.addRetainedBytes(entry.record().length);
            }
            if (delta.counts == AddOrRetract.ADD) {
                newestCounted = Math.max(newestCounted, event.time());
                listener.onEventCounted(event);
            } else if (delta.counts == AddOrRetract.RETRACT) {
                listener.onEventRetracted(event);
            } else {
                listener.onEventUnchanged(event);
            }
            reportDirtyKeys(event, onDirty);
        }

        @Override
        public void storeWinner(EventLedgerEntry winner) {
            storedRecord = winner.record();
            store.put(key, storedRecord);
            if (winner.waiting()) {
                store.put(timerKey(winner), BufferedStateStore.EMPTY);
            }
        }

        @Override
        public void cancelTimer(EventLedgerEntry replaced) {
            store.remove(timerKey(replaced));
        }
    }
}
