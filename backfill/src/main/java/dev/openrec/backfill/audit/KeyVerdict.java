package dev.openrec.backfill.audit;

import java.util.Locale;

/** How a key stands against history. */
public enum KeyVerdict {
    MATCHING,
    DIFFERENT,
    MISSING,
    /** No mutation names it. */
    EXTRA,
    /** A live job has written it from input that history did not have yet. */
    NEWER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
