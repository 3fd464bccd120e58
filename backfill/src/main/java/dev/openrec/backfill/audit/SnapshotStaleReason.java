package dev.openrec.backfill.audit;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.snapshot.StoredSnapshot;
import java.util.Optional;

/** Why a snapshot needs to be written again. The first that applies counts. */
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

    /** What shows without history. */
    static Optional<SnapshotStaleReason> of(StoredSnapshot stored, long now, long olderThanSeconds, Catalog catalog) {
        if (stored.asOfTime() < now - olderThanSeconds || stored.hasExpiredBy(now)) {
            return Optional.of(OLD);
        }
        if (!stored.hasRecentStats()) {
            return Optional.of(NO_RECENT_STATS);
        }
        return stored.stamp().equals(catalog.stamp()) ? Optional.empty() : Optional.of(OTHER_CATALOG);
    }
}
