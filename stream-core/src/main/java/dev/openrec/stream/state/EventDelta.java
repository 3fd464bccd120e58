package dev.openrec.stream.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.state.Delta;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How an event changes the user's event sets and its entities' counts. The two differ for an event from the future,
 * which is in the sets at once but is counted only when its time comes.
 */
public enum EventDelta {
    ADD(Delta.ADD, Delta.ADD),
    ADD_TO_SETS(Delta.ADD, null),
    ADD_TO_COUNTS(null, Delta.ADD),
    RETRACT(Delta.RETRACT, Delta.RETRACT),
    RETRACT_FROM_SETS(Delta.RETRACT, null),
    /** Changes nothing, but the keys that the event names are still flushed. */
    NONE(null, null);

    private static final List<EventDelta> ALL = List.of(values());

    public final @Nullable Delta sets;
    public final @Nullable Delta counts;

    EventDelta(@Nullable Delta sets, @Nullable Delta counts) {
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

    private static int signOf(@Nullable Delta delta) {
        return delta == null ? 0 : delta.sign();
    }
}
