package dev.openrec.rebuild.recompute;

import dev.openrec.core.feature.Entity;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Which of the served keys a job is about. */
public interface ServedKeyFilter extends Serializable {
    ServedKeyFilter ALL = new All();

    /** Equal on every executor, so that they can save making the keys. */
    record All() implements ServedKeyFilter {
        @Override
        public boolean accepts(String key, @Nullable Entity owner) {
            return true;
        }
    }

    /** {@code owner} is the entity of a snapshot, the user of an event set, and otherwise null. */
    boolean accepts(String key, @Nullable Entity owner);
}
