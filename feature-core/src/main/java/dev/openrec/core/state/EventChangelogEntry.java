package dev.openrec.core.state;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change in what training samples see. A sample sees the mutations that were {@linkplain MutationVersion#knownAtMillis known} by its
 * millisecond and, of those that won, the events of earlier seconds.
 *
 * @param fromMillis the first epoch millisecond whose samples see the change
 * @param sign 1 if the event appears, and -1 if it goes; never before it has appeared
 */
public record EventChangelogEntry(long fromMillis, Event event, int sign) {
    /** Follows one identity. */
    public static final class Generator {
        private Mutation.@Nullable OfEvent winner;

        /** Mutations must come in the order in which they became known. */
        public List<EventChangelogEntry> apply(Mutation.OfEvent mutation) {
            MutationEffect change = MutationEffect.of(winner, mutation);
            winner = change.winner();
            List<EventChangelogEntry> sightings = new ArrayList<>(2);
            if (change.retracted() != null) {
                sightings.add(of(change.retracted(), -1, mutation.version()));
            }
            if (change.added() != null) {
                sightings.add(of(change.added(), 1, mutation.version()));
            }
            return sightings;
        }
    }

    private static EventChangelogEntry of(Event event, int sign, MutationVersion cause) {
        return new EventChangelogEntry(Math.max(cause.knownAtMillis(), (event.time() + 1) * 1000), event, sign);
    }
}
