package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import java.util.List;
import java.util.Set;

/**
 * A user's or item's winning mutation.
 *
 * @param formerScenes named by its mutations, but not the scene whose {@code new:} set it belongs in
 * @param withdrawn see {@link Withdrawal#withdrawnOccurredAt}
 */
public record ResolvedProfile(Message winner, Set<String> formerScenes, List<Long> withdrawn) {
    public ResolvedProfile(Message winner, Set<String> scenesLeft) {
        this(winner, scenesLeft, List.of());
    }

    public Mutation.OfProfile mutation() {
        return (Mutation.OfProfile) winner.mutation();
    }
}
