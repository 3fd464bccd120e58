package dev.openrec.stream.recovery;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.CatalogStamp;

/** The job restarts, so that every task takes up the new catalog. */
public final class CatalogChangedException extends OpenrecException {
    public CatalogChangedException(CatalogStamp now) {
        super("Switching to " + now + ".");
    }
}
