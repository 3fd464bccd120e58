package dev.openrec.rebuild.recompute;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.ImportUndoTombstones;
import dev.openrec.core.serving.RedisWrite;
import java.util.List;
import java.util.Set;

/**
 * A user's or item's winning mutation, with what is needed to clean up after the mutations that lost.
 *
 * @param formerScenes the scenes that the item's mutations name, except the scene that the item is in
 * @param withdrawn see {@link ImportUndoTombstones#withdrawnOccurredAt}
 */
public record ResolvedProfile(Message winner, Set<String> formerScenes, List<Long> withdrawn) {
    public RedisWrite toWrite() {
        return RedisWrite.OfProfile.of(winner, formerScenes).withdrawing(withdrawn);
    }

    public Mutation.OfProfile mutation() {
        return (Mutation.OfProfile) winner.mutation();
    }
}
