package dev.openrec.core.state;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One addition or retraction of an event, as training samples see it. A sample sees the mutations that were
 * {@linkplain MutationVersion#knownAtMillis known} at the sample's millisecond. Among the winners of those, it sees the
 * events of earlier seconds. An event's retraction is never dated before its addition.
 *
 * @param fromMillis the first epoch millisecond at which samples see the change
 */
public record EventChangelogEntry(long fromMillis, Event event, AddOrRetract delta) {

    public boolean isRetraction() {
        return delta == AddOrRetract.RETRACT;
    }

    /** Turns the mutations of one identity into changelog entries. */
    public static final class Generator {
        private Mutation.@Nullable OfEvent winner;

        /**
         * Returns the entries that a mutation causes. Mutations must be applied in the order in which they became
         * known.
         */
        public List<EventChangelogEntry> apply(Mutation.OfEvent mutation) {
            MutationEffect effect = MutationEffect.of(winner, mutation);
            winner = effect.winner();
            List<EventChangelogEntry> entries = new ArrayList<>(2);
            if (effect.retracted() != null) {
                entries.add(of(effect.retracted(), AddOrRetract.RETRACT, mutation.version()));
            }
            if (effect.added() != null) {
                entries.add(of(effect.added(), AddOrRetract.ADD, mutation.version()));
            }
            return entries;
        }
    }

    private static EventChangelogEntry of(Event event, AddOrRetract delta, MutationVersion cause) {
        return new EventChangelogEntry(Math.max(cause.knownAtMillis(), (event.time() + 1) * 1000), event, delta);
    }
}
