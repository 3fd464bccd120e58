package dev.openrec.flink.job;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Stamp;

/** The job restarts, so that every task takes up the new catalog. */
public final class CatalogChanged extends OpenrecException {
    public CatalogChanged(Stamp now) {
        super("Switching to " + now + ".");
    }
}
