package dev.openrec.rebuild;

import dev.openrec.core.feature.Entity;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Which of the served keys a job is about. */
public interface Selection extends Serializable {
    Selection ALL = (key, owner) -> true;

    /** {@code owner} is the entity of a snapshot, the user of an event set, and otherwise null. */
    boolean takes(String key, @Nullable Entity owner);
}
