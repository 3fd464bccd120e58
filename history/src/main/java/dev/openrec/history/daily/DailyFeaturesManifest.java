package dev.openrec.history.daily;

import dev.openrec.core.feature.CatalogStamp;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Stored inside a daily partition to record what the partition was computed from.
 *
 * @param files the size of each Parquet file, by name
 */
public record DailyFeaturesManifest(
        int format,
        int catalogVersion,
        String catalogSha256,
        @Nullable String customFeaturesSha256,
        EventChecksum events,
        long rows,
        Map<String, Long> files) {
    public static final int FORMAT = 1;
    static final String FILE = "_openrec.json";

    /**
     * A fingerprint of a set of live events that does not depend on their order or on which files hold them.
     *
     * @param digests the XOR of the digests of the events' messages
     */
    public record EventChecksum(long count, long digests) implements Serializable {
        public static final EventChecksum NONE = new EventChecksum(0, 0);

        public EventChecksum plus(EventChecksum other) {
            return new EventChecksum(count + other.count, digests ^ other.digests);
        }
    }

    CatalogStamp stamp() {
        return new CatalogStamp(catalogVersion, catalogSha256).withCustomFeatures(customFeaturesSha256);
    }
}
