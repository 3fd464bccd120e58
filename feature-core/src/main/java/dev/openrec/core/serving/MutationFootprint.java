package dev.openrec.core.serving;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.Mutation;
import java.util.List;
import java.util.stream.Stream;

/**
 * Compares the entities, set members and scenes that mutations name. openrec must reset or remove whatever any valid
 * mutation names, even one that loses, so a loser matters if it names something that the winner does not.
 */
public final class MutationFootprint {
    private MutationFootprint() {}

    /** Whether two mutations of one identity have the same footprint, so that the loser need not be kept. */
    public static boolean areSame(Mutation first, Mutation second) {
        return of(first).equals(of(second));
    }

    private static List<?> of(Mutation mutation) {
        return mutation instanceof Mutation.OfEvent of
                ? List.of(EntityRef.namedBy(of.event()), EventSetMember.namedBy(of.event()))
                : Stream.ofNullable(((Mutation.OfProfile) mutation).scene()).toList();
    }
}
