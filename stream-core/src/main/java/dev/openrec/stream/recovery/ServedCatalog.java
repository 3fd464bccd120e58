package dev.openrec.stream.recovery;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.CatalogActivation;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.runtime.RestartRequiredException;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The catalog that an attempt computes features with, and how it relates to the catalog that the data folder uses.
 *
 * <p>Batch jobs take up a new catalog at once, while a stream whose state does not suit it keeps the old one for a time.
 * Redis may then hold keys of both. So the stream publishes every key again once it serves the catalog in use, and does
 * that after each {@link CatalogActivation}, even one that returns to the catalog that it never left.
 */
public final class ServedCatalog {
    private final StreamDataFolder folder;
    private final Catalog catalog;
    private final Optional<CatalogActivation> recorded;
    private final CatalogActivation served;
    private Optional<Catalog> awaited = Optional.empty();

    ServedCatalog(StreamDataFolder folder, Catalog catalog) {
        this.folder = folder;
        this.catalog = catalog;
        this.recorded = folder.servedActivation();
        CatalogActivation inUse = folder.catalogActivation();
        this.served =
                inUse.stamp().equals(catalog.stamp()) ? inUse : CatalogActivation.of(catalog.stamp(), idOf(recorded));
    }

    /**
     * Returns the catalog for a new attempt. That is the one in use, unless the engine's state suits only the catalog
     * that was served last.
     */
    public static Catalog choose(StreamDataFolder folder, Predicate<Catalog> stateSuits) {
        Catalog inUse = folder.catalog();
        return stateSuits.test(inUse)
                ? inUse
                : folder.servedCatalog().filter(stateSuits).orElse(inUse);
    }

    /**
     * Records that the live state is being replaced with one for this catalog. From then on {@link #choose} finds the
     * catalog, even if the stream is killed or the user changes the catalog before the next attempt has begun.
     */
    static void recordPromotion(StreamDataFolder folder, Catalog catalog) {
        folder.recordServed(CatalogActivation.of(catalog.stamp(), idOf(folder.servedActivation())));
    }

    /**
     * Records the catalog in the data folder, and makes the first {@link #check}. The engine must call this once Redis has
     * the attempt's first commit marker, which makes a republish survive a crash.
     */
    public void record() {
        if (!recorded.equals(Optional.of(served))) {
            folder.recordServed(served);
        }
        check();
    }

    /** Returns the catalog in use if, at the last check, it needed another state than this attempt has. */
    public Optional<Catalog> awaited() {
        return awaited;
    }

    Catalog catalog() {
        return catalog;
    }

    /** Whether batch jobs may have written under another catalog since the stream last published every key. */
    boolean isNewActivation() {
        return !served.id().equals(idOf(recorded));
    }

    /** @throws RestartRequiredException if the data folder has been given a catalog that the attempt's state suits */
    void check() {
        if (folder.catalogActivation().equals(served)) {
            awaited = Optional.empty();
            return;
        }
        Catalog inUse = folder.catalog();
        if (inUse.stateLayout().equals(catalog.stateLayout())) {
            throw switchTo(inUse);
        }
        awaited = Optional.of(inUse);
    }

    /** Returns the exception that ends an attempt so that the next one can serve this catalog. */
    static RestartRequiredException switchTo(Catalog next) {
        return new RestartRequiredException("Switching to " + next.stamp() + ".");
    }

    private static String idOf(Optional<CatalogActivation> recorded) {
        return recorded.orElse(CatalogActivation.INITIAL).id();
    }
}
