package dev.openrec.stream.recovery;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stream.runtime.RestartRequiredException;

/**
 * Describes the new state that a running stream must switch to, after a change of the catalog, an erasure or an expiry.
 *
 * @param catalog the catalog in use
 * @param removalVersion the version of the latest erasure or expiry, or 0 if there has been none during the attempt
 */
public record RequiredState(Catalog catalog, long removalVersion) {
    public boolean followsRemoval() {
        return removalVersion > 0;
    }

    /** Returns the exception that ends an attempt so that the next one can have this state. */
    public RestartRequiredException restart() {
        return followsRemoval()
                ? new RestartRequiredException("Switching to " + description() + ".")
                : ServedCatalog.switchTo(catalog);
    }

    /** Whether a state that is made for this requirement meets the other one too. */
    boolean meets(RequiredState other) {
        return removalVersion == other.removalVersion && suits(other.catalog);
    }

    boolean suits(Catalog other) {
        return catalog.stateLayout().equals(other.stateLayout());
    }

    /** Returns a noun phrase for messages. */
    String description() {
        return followsRemoval() ? "a state without the erased or expired records" : "the state for " + catalog.stamp();
    }
}
