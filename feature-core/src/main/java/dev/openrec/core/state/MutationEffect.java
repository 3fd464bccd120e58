package dev.openrec.core.state;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Mutation;
import org.jspecify.annotations.Nullable;

/**
 * The result of resolving an event mutation against the current winner of its identity.
 *
 * @param winner the mutation to keep for the identity
 * @param retracted the event to retract from its entities, if any
 * @param added the event to add to its entities, if any
 */
public record MutationEffect(
        Mutation.OfEvent winner,
        @Nullable Event retracted,
        @Nullable Event added) {

    public static MutationEffect of(Mutation.@Nullable OfEvent stored, Mutation.OfEvent incoming) {
        if (stored != null && !incoming.version().supersedes(stored.version())) {
            return new MutationEffect(stored, null, null);
        }
        return new MutationEffect(incoming, liveEvent(stored), liveEvent(incoming));
    }

    private static @Nullable Event liveEvent(Mutation.@Nullable OfEvent mutation) {
        return mutation == null || mutation.version().deleted() ? null : mutation.event();
    }
}
