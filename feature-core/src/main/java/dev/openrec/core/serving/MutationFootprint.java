package dev.openrec.core.serving;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Mutation;
import java.util.List;
import java.util.stream.Stream;

/** What a mutation makes ours, whether it wins or loses: those entities and set members are ours to zero or remove. */
public final class MutationFootprint {
    private MutationFootprint() {}

    /** Whether two mutations of one identity name the same things, so that the loser can be forgotten. */
    public static boolean areSame(Mutation first, Mutation second) {
        return of(first).equals(of(second));
    }

    private static List<?> of(Mutation mutation) {
        return mutation instanceof Mutation.OfEvent of
                ? List.of(Entity.namedBy(of.event()), EventSetMember.namedBy(of.event()))
                : Stream.ofNullable(((Mutation.OfProfile) mutation).scene()).toList();
    }
}
