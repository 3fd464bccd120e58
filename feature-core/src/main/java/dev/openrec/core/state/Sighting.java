package dev.openrec.core.state;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Version;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change in what training samples see. A sample sees the mutations that were {@linkplain Version#knownAtMillis known} by its
 * millisecond and, of those that won, the events of earlier seconds.
 *
 * @param fromMillis the first epoch millisecond whose samples see the change
 * @param sign 1 if the event appears, and -1 if it goes; never before it has appeared
 */
public record Sighting(long fromMillis, Event event, int sign) {
    /** Follows one identity. */
    public static final class Witness {
        private Mutation.@Nullable OfEvent winner;

        /** Mutations must come in the order in which they became known. */
        public List<Sighting> learn(Mutation.OfEvent mutation) {
            Change change = Change.of(winner, mutation);
            winner = change.winner();
            List<Sighting> sightings = new ArrayList<>(2);
            if (change.retracted() != null) {
                sightings.add(of(change.retracted(), -1, mutation.version()));
            }
            if (change.added() != null) {
                sightings.add(of(change.added(), 1, mutation.version()));
            }
            return sightings;
        }
    }

    private static Sighting of(Event event, int sign, Version cause) {
        return new Sighting(Math.max(cause.knownAtMillis(), (event.time() + 1) * 1000), event, sign);
    }
}
