package dev.openrec.rebuild;

import dev.openrec.core.feature.Entity;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Which of the served keys a job is about. */
public interface Selection extends Serializable {
    Selection ALL = new All();

    /** Equal on every executor, so that they can save making the keys. */
    record All() implements Selection {
        @Override
        public boolean takes(String key, @Nullable Entity owner) {
            return true;
        }
    }

    /** {@code owner} is the entity of a snapshot, the user of an event set, and otherwise null. */
    boolean takes(String key, @Nullable Entity owner);
}
