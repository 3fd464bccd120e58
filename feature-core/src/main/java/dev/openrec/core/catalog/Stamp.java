package dev.openrec.core.catalog;

import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;

/** What rank-engine knows a catalog by. The hash is over the file's bytes. */
public record Stamp(int version, String sha256) {
    public static final Stamp BUILT_IN = of(BuiltInFeatures.CATALOG);

    private static final int DIGITS_SHOWN = 12;

    public static Stamp of(Catalog catalog) {
        return new Stamp(catalog.version(), catalog.sha256());
    }

    @Override
    public String toString() {
        return "catalog " + version + " (" + sha256.substring(0, Math.min(DIGITS_SHOWN, sha256.length())) + ")";
    }
}
