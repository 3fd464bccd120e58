package dev.openrec.history.folder;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.core.feature.CatalogStamp;
import org.jspecify.annotations.Nullable;

/**
 * One use of a catalog by a data folder, which lasts until the folder is given another catalog. The JSON names are part
 * of the stored format.
 *
 * @param id differs for each activation. A stream can therefore tell that batch jobs may have written to Redis under
 *     another catalog, even if the folder has since returned to the stream's catalog.
 */
public record CatalogActivation(
        int format,
        int catalogVersion,
        String catalogSha256,
        @Nullable String customFeaturesSha256,
        @JsonSetter(nulls = Nulls.AS_EMPTY) String id) {
    /** Only an activation with custom features has format 2, so that a release that would ignore them refuses it. */
    public static final int FORMAT = 2;

    /** The activation of a data folder that has never been given a catalog. */
    public static final CatalogActivation INITIAL = of(CatalogStamp.BUILT_IN, "");

    public static CatalogActivation of(CatalogStamp stamp, String id) {
        return new CatalogActivation(
                stamp.customFeaturesOrNull() == null ? 1 : FORMAT,
                stamp.version(),
                stamp.sha256(),
                stamp.customFeaturesOrNull(),
                id);
    }

    public CatalogStamp stamp() {
        return new CatalogStamp(catalogVersion, String.valueOf(catalogSha256)).withCustomFeatures(customFeaturesSha256);
    }
}
