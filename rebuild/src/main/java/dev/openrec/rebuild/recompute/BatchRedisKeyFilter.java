package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.EntityRef;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Selects the Redis keys that a batch job checks or writes. */
public interface BatchRedisKeyFilter extends Serializable {
    BatchRedisKeyFilter ALL = new All();

    /** Accepts every key. As a record, it equals {@link #ALL} on executors too, so tasks can skip building keys. */
    record All() implements BatchRedisKeyFilter {
        @Override
        public boolean accepts(String key, @Nullable EntityRef owner) {
            return true;
        }
    }

    /** {@code owner} is the entity of a snapshot key, the user of an event set key, and null for any other key. */
    boolean accepts(String key, @Nullable EntityRef owner);
}
