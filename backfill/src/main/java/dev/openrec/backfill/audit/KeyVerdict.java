package dev.openrec.backfill.audit;

import java.util.Locale;

/** The result of comparing one Redis key with history. */
public enum KeyVerdict {
    MATCHING,
    DIFFERENT,
    MISSING,
    /** No mutation in history names the key. */
    EXTRA,
    /** A live job has written the key from input that history did not have yet. */
    NEWER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
