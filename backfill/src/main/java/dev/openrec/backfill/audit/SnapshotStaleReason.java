package dev.openrec.backfill.audit;

import dev.openrec.serving.redis.RedisReader;

/** Why a snapshot must be written again. If several reasons apply, the first one is reported. */
public enum SnapshotStaleReason {
    MISSING("missing"),
    DAMAGED("damaged"),
    OLD("old"),
    NO_RECENT_STATS("noRecentEventStats"),
    OTHER_CATALOG("otherCatalog"),
    BEHIND_HISTORY("behindHistory"),
    NO_COMPACT_SNAPSHOT("noCompactSnapshot"),
    DUE_TO_CHANGE("dueToChange");

    private final String label;

    SnapshotStaleReason(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    static SnapshotStaleReason ofUnreadable(RedisReader.StringValue value) {
        return value.exists() ? DAMAGED : MISSING;
    }
}
