package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.state.MutationEffect;
import dev.openrec.core.store.EventDelta;
import org.jspecify.annotations.Nullable;

/**
 * The winning mutation of an event, as the ledger stores it.
 *
 * @param waiting whether the event's time is in the future; it is then in the event sets, but not yet counted
 * @param record the stored form of the other components, which begins with the event
 */
public record EventLedgerEntry(Mutation.OfEvent winner, WinnerProvenance provenance, boolean waiting, byte[] record) {
    /** The actions that resolving a mutation asks of an engine. */
    public interface Effects {
        /** Passes the delta to every entity that the event names. */
        void applyDelta(EventLedgerEntry event, EventDelta delta);

        /** Stores the new winner. If it is waiting, the engine must call {@link #startCounting} when it is due. */
        void storeWinner(EventLedgerEntry winner);

        void cancelTimer(EventLedgerEntry replaced);
    }

    public static EventLedgerEntry counted(Mutation.OfEvent winner, WinnerProvenance provenance) {
        return encode(winner, provenance, false);
    }

    public static EventLedgerEntry read(byte[] record, String identity) {
        ByteReader in = new ByteReader(record);
        return new EventLedgerEntry(
                MutationCodec.readEvent(in, identity), WinnerProvenance.read(in), in.flag(), record);
    }

    /** Returns the stored form of an entry whose winner {@link MutationCodec} has written to {@code winner}. */
    public static byte[] recordOf(ByteWriter winner, WinnerProvenance provenance, boolean waiting) {
        return provenance.write(winner).flag(waiting).toBytes();
    }

    public PreviousWinner asPreviousWinner() {
        return new PreviousWinner(winner.version(), provenance);
    }

    /** The first epoch second in which the event is counted. */
    public long dueSecond() {
        return AsOfTime.Now.firstToCount(winner.event().time()).clock();
    }

    /** Resolves this incoming mutation against the stored winner, of which it must not be a repeat. */
    public void resolveAgainst(@Nullable EventLedgerEntry stored, AsOfTime now, Effects effects) {
        MutationEffect change = MutationEffect.of(stored == null ? null : stored.winner, winner);
        if (stored != null && change.retracted() != null) {
            effects.applyDelta(stored, stored.waiting ? EventDelta.RETRACT_FROM_SETS : EventDelta.RETRACT);
            if (stored.waiting) {
                effects.cancelTimer(stored);
            }
        }
        Event added = change.added();
        EventLedgerEntry entry = added == null || now.counts(added.time()) ? this : notYetDue(winner, provenance);
        if (change.winner().version().equals(winner.version())) {
            effects.storeWinner(entry);
        }
        if (added == null) {
            effects.applyDelta(entry, EventDelta.NONE);
        } else {
            effects.applyDelta(entry, entry.waiting ? EventDelta.ADD_TO_SETS : EventDelta.ADD);
        }
    }

    /** Counts a waiting event whose time has come. */
    public void startCounting(Effects effects) {
        EventLedgerEntry counted = counted(winner, provenance);
        effects.storeWinner(counted);
        effects.applyDelta(counted, EventDelta.ADD_TO_COUNTS);
    }

    private static EventLedgerEntry notYetDue(Mutation.OfEvent winner, WinnerProvenance provenance) {
        return encode(winner, provenance, true);
    }

    private static EventLedgerEntry encode(Mutation.OfEvent winner, WinnerProvenance provenance, boolean waiting) {
        return new EventLedgerEntry(
                winner,
                provenance,
                waiting,
                recordOf(MutationCodec.write(new ByteWriter(160), winner), provenance, waiting));
    }
}
