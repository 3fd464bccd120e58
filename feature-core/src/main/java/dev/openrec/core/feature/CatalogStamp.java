package dev.openrec.core.feature;

/** What rank-engine knows a catalog by. The hash is over the file's bytes. */
public record CatalogStamp(int version, String sha256) {
    public static final CatalogStamp BUILT_IN = BuiltInFeatures.CATALOG.stamp();

    private static final int DIGITS_SHOWN = 12;

    @Override
    public String toString() {
        return "catalog " + version + " (" + sha256.substring(0, Math.min(DIGITS_SHOWN, sha256.length())) + ")";
    }
}
