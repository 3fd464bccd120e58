package dev.openrec.core.feature;

/** Identifies a catalog by its version and the SHA-256 of its file's bytes. Every snapshot carries this stamp. */
public record CatalogStamp(int version, String sha256) {
    public static final CatalogStamp BUILT_IN = BuiltInFeatures.CATALOG.stamp();

    private static final int DIGITS_SHOWN = 12;

    @Override
    public String toString() {
        return "catalog " + version + " (" + sha256.substring(0, Math.min(DIGITS_SHOWN, sha256.length())) + ")";
    }
}
