package dev.openrec.stream.records;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.AsOf;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.state.Change;
import org.jspecify.annotations.Nullable;

/**
 * An event's winning mutation. A live one is in its set members at once, and in its entities' counters once its time
 * counts; until then it is {@code waiting}.
 *
 * @param record how the rest is stored; it begins with the event
 */
public record FiledEvent(Mutation.OfEvent winner, Standing standing, boolean waiting, byte[] record) {
    /** What an engine does about a mutation. */
    public interface Effects {
        /** Each sign is 1 to add the event, -1 to take it back, or 0; the event names its entities all the same. */
        void step(FiledEvent event, boolean filed, int inSets, int inCounts);

        /** It is its identity's winner now. If it is waiting, it is to be {@link FiledEvent#count}ed when due. */
        void file(FiledEvent winner);

        void stopWaiting(FiledEvent replaced);
    }

    public static FiledEvent counted(Mutation.OfEvent winner, Standing standing) {
        return of(winner, standing, false);
    }

    public static FiledEvent read(byte[] record, String identity) {
        ByteReader in = new ByteReader(record);
        return new FiledEvent(MutationCodec.readEvent(in, identity), Standing.read(in), in.flag(), record);
    }

    public Met met() {
        return new Met(winner.version(), standing);
    }

    /** The first epoch second in which it counts. */
    public long dueSecond() {
        return AsOf.Now.firstToCount(winner.event().time()).clock();
    }

    /** For an incoming mutation that is not a repeat of the stored one. */
    public void meet(@Nullable FiledEvent stored, AsOf now, Effects effects) {
        Change change = Change.of(stored == null ? null : stored.winner, winner);
        if (stored != null && change.retracted() != null) {
            effects.step(stored, false, -1, stored.waiting ? 0 : -1);
            if (stored.waiting) {
                effects.stopWaiting(stored);
            }
        }
        Event added = change.added();
        FiledEvent filed = added == null || now.counts(added.time()) ? this : of(winner, standing, true);
        boolean wins = change.winner().version().equals(winner.version());
        effects.step(filed, wins, added == null ? 0 : 1, added == null || filed.waiting ? 0 : 1);
        if (wins) {
            effects.file(filed);
        }
    }

    /** For a waiting one whose time has come. */
    public void count(Effects effects) {
        FiledEvent counted = counted(winner, standing);
        effects.file(counted);
        effects.step(counted, true, 0, 1);
    }

    private static FiledEvent of(Mutation.OfEvent winner, Standing standing, boolean waiting) {
        ByteWriter record = standing.write(MutationCodec.write(new ByteWriter(160), winner));
        return new FiledEvent(winner, standing, waiting, record.flag(waiting).toBytes());
    }
}
