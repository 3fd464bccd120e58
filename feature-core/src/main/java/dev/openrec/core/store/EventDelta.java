package dev.openrec.core.store;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.state.AddOrRetract;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an event changes the user's event sets and its entities' counts. The two differ for an event from the future,
 * which is in the sets at once but is counted only when its time comes.
 */
public enum EventDelta {
    ADD(AddOrRetract.ADD, AddOrRetract.ADD),
    ADD_TO_SETS(AddOrRetract.ADD, null),
    ADD_TO_COUNTS(null, AddOrRetract.ADD),
    RETRACT(AddOrRetract.RETRACT, AddOrRetract.RETRACT),
    RETRACT_FROM_SETS(AddOrRetract.RETRACT, null),
    /** Changes nothing, but the keys that the event names are still flushed. */
    NONE(null, null);

    private static final List<EventDelta> ALL = List.of(values());

    public final @Nullable AddOrRetract sets;
    public final @Nullable AddOrRetract counts;

    EventDelta(@Nullable AddOrRetract sets, @Nullable AddOrRetract counts) {
        this.sets = sets;
        this.counts = counts;
    }

    public static EventDelta read(ByteReader in) {
        long sets = in.number();
        long counts = in.number();
        for (int i = 0; i < ALL.size(); i++) {
            if (signOf(ALL.get(i).sets) == sets && signOf(ALL.get(i).counts) == counts) {
                return ALL.get(i);
            }
        }
        throw new IllegalArgumentException("No event delta has the signs " + sets + " and " + counts);
    }

    public ByteWriter write(ByteWriter out) {
        return out.number(signOf(sets)).number(signOf(counts));
    }

    private static int signOf(@Nullable AddOrRetract delta) {
        return delta == null ? 0 : delta.sign();
    }
}
