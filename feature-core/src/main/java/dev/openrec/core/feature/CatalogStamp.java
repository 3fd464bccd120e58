package dev.openrec.core.feature;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Identifies the definitions that features were computed with. Every snapshot carries this stamp.
 *
 * @param sha256 the hash of the catalog file's bytes. rank-engine checks only this and the version.
 * @param customFeaturesSha256 the hash of the definitions of the custom features; empty if there are none
 */
public record CatalogStamp(
        int version,
        String sha256,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) String customFeaturesSha256) implements Serializable {
    public static final CatalogStamp BUILT_IN =
            new CatalogStamp(18, "7a29249c30dd1b5c0fcb5555a38012793d4f266d3041ca36629b1f729706fceb");

    private static final int DIGITS_SHOWN = 12;

    public CatalogStamp(int version, String sha256) {
        this(version, sha256, "");
    }

    /** Null and the empty text both mean that there are no custom features. */
    public CatalogStamp withCustomFeatures(@Nullable String hash) {
        return new CatalogStamp(version, sha256, requireNonNullElse(hash, ""));
    }

    /** Returns the stamp of the catalog file alone. */
    public CatalogStamp ofFile() {
        return new CatalogStamp(version, sha256);
    }

    /** Returns the hash of the custom features for a stored document, which leaves a null out. */
    public @Nullable String customFeaturesOrNull() {
        return customFeaturesSha256.isEmpty() ? null : customFeaturesSha256;
    }

    @Override
    public String toString() {
        return "catalog " + version + " (" + shown(sha256) + ")"
                + (customFeaturesSha256.isEmpty() ? "" : " with custom features " + shown(customFeaturesSha256));
    }

    private static String shown(String hash) {
        return hash.substring(0, Math.min(DIGITS_SHOWN, hash.length()));
    }
}
