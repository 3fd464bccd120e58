package dev.openrec.backfill.audit;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.snapshot.ParsedRedisSnapshot;
import dev.openrec.serving.redis.RedisReader;
import java.util.Optional;

/** Why a snapshot must be written again. If several reasons apply, the first one is reported. */
public enum SnapshotStaleReason {
    MISSING("missing"),
    DAMAGED("damaged"),
    OLD("old"),
    NO_RECENT_STATS("noRecentEventStats"),
    OTHER_CATALOG("otherCatalog"),
    BEHIND_HISTORY("behindHistory");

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

    /** Returns a reason that can be seen in the stored snapshot alone, without recomputing it from history. */
    static Optional<SnapshotStaleReason> of(
            ParsedRedisSnapshot stored, long now, long olderThanSeconds, Catalog catalog) {
        if (stored.asOfTime() < now - olderThanSeconds || stored.hasExpiredBy(now)) {
            return Optional.of(OLD);
        }
        if (!stored.hasRecentStats()) {
            return Optional.of(NO_RECENT_STATS);
        }
        return stored.stamp().equals(catalog.stamp()) ? Optional.empty() : Optional.of(OTHER_CATALOG);
    }
}
