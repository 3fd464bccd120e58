package dev.openrec.stream.recovery;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stream.runtime.RestartRequiredException;

/**
 * The state that the data folder needs, if the running attempt has another.
 *
 * @param catalog the catalog in use
 * @param removal the version of the exclusions if an erasure or an expiry has been recorded during the attempt, and otherwise 0
 */
public record RequiredState(Catalog catalog, long removal) {
    public boolean followsRemoval() {
        return removal > 0;
    }

    /** Returns the exception that ends an attempt so that the next one can have this state. */
    public RestartRequiredException restart() {
        return followsRemoval()
                ? new RestartRequiredException("Switching to " + description() + ".")
                : ServedCatalog.switchTo(catalog);
    }

    /** Whether a state that is made for this requirement meets the other one too. */
    boolean meets(RequiredState other) {
        return removal == other.removal && catalog.stateLayout().equals(other.catalog.stateLayout());
    }

    /** Returns a noun phrase for messages. */
    String description() {
        return followsRemoval() ? "a state without the erased or expired records" : "the state for " + catalog.stamp();
    }
}
