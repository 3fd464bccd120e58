package dev.openrec.rebuild.recompute;

import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.tables.OwnerSelection;
import java.io.Serializable;

/** Selects the Redis keys that a batch job checks or writes: some or all of the keys of some owners. */
public interface BatchRedisKeyFilter extends Serializable {
    BatchRedisKeyFilter ALL = () -> OwnerSelection.all();

    /** A job reads nothing of any other {@linkplain RedisKeys#ownerOf owner}. */
    OwnerSelection owners();

    /** Whether to take this key of one of the {@link #owners}. */
    default boolean accepts(String key) {
        return true;
    }
}
