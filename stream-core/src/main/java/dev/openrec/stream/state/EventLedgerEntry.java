package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.state.MutationEffect;
import org.jspecify.annotations.Nullable;

/**
 * An event's winning mutation. A live one is in its set members at once, and in its entities' counters once its time
 * counts; until then it is {@code waiting}.
 *
 * @param record how the rest is stored; it begins with the event
 */
public record EventLedgerEntry(Mutation.OfEvent winner, WinnerProvenance provenance, boolean waiting, byte[] record) {
    /** What an engine does about a mutation. */
    public interface Effects {
        /** Each sign is 1 to add the event, -1 to take it back, or 0; the event names its entities all the same. */
        void applyDelta(EventLedgerEntry event, boolean filed, int inSets, int inCounts);

        /** It is its identity's winner now. If it is waiting, it is to be {@link EventLedgerEntry#startCounting}ed when due. */
        void storeWinner(EventLedgerEntry winner);

        void cancelTimer(EventLedgerEntry replaced);
    }

    public static EventLedgerEntry counted(Mutation.OfEvent winner, WinnerProvenance provenance) {
        return of(winner, provenance, false);
    }

    public static EventLedgerEntry read(byte[] record, String identity) {
        ByteReader in = new ByteReader(record);
        return new EventLedgerEntry(
                MutationCodec.readEvent(in, identity), WinnerProvenance.read(in), in.flag(), record);
    }

    public PreviousWinner asPreviousWinner() {
        return new PreviousWinner(winner.version(), provenance);
    }

    /** The first epoch second in which it counts. */
    public long dueSecond() {
        return AsOf.Now.firstToCount(winner.event().time()).clock();
    }

    /** For an incoming mutation that is not a repeat of the stored one. */
    public void resolveAgainst(@Nullable EventLedgerEntry stored, AsOf now, Effects effects) {
        MutationEffect change = MutationEffect.of(stored == null ? null : stored.winner, winner);
        if (stored != null && change.retracted() != null) {
            effects.applyDelta(stored, false, -1, stored.waiting ? 0 : -1);
            if (stored.waiting) {
                effects.cancelTimer(stored);
            }
        }
        Event added = change.added();
        EventLedgerEntry filed = added == null || now.counts(added.time()) ? this : of(winner, provenance, true);
        boolean wins = change.winner().version().equals(winner.version());
        effects.applyDelta(filed, wins, added == null ? 0 : 1, added == null || filed.waiting ? 0 : 1);
        if (wins) {
            effects.storeWinner(filed);
        }
    }

    /** For a waiting one whose time has come. */
    public void startCounting(Effects effects) {
        EventLedgerEntry counted = counted(winner, provenance);
        effects.storeWinner(counted);
        effects.applyDelta(counted, true, 0, 1);
    }

    private static EventLedgerEntry of(Mutation.OfEvent winner, WinnerProvenance provenance, boolean waiting) {
        ByteWriter record = provenance.write(MutationCodec.write(new ByteWriter(160), winner));
        return new EventLedgerEntry(
                winner, provenance, waiting, record.flag(waiting).toBytes());
    }
}
