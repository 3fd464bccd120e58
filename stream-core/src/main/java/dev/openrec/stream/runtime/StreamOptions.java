package dev.openrec.stream.runtime;

import dev.openrec.core.compact.PublishedDefinitions;
import dev.openrec.core.feature.Catalog;
import dev.openrec.stream.state.StateContentSettings;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The user's options for a stream, whichever engine runs it.
 *
 * @param acceptLoss whether to go on when Kafka has deleted records that history lacks
 * @param overwriteSnapshots whether a stream without history may replace snapshots that another job wrote
 * @param maxOutage how long an outage may last before the stream fails; null for no limit
 * @param maxOutOfOrderness how far an event may be behind the newest of its partition without being counted as late
 */
public record StreamOptions(
        StateContentSettings stateSettings,
        Duration checkpointInterval,
        boolean untilCaughtUp,
        boolean acceptLoss,
        boolean overwriteSnapshots,
        @Nullable Duration maxOutage,
        Duration maxOutOfOrderness)
        implements Serializable {
    /** A record should be in history within thirty seconds; this leaves ten for the checkpoint itself. */
    public static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(20);

    public static final Duration STORE_CHECK_INTERVAL = Duration.ofSeconds(2);
    public static final Duration HISTORY_SCAN_INTERVAL = Duration.ofSeconds(10);

    /**
     * How long a producer's transaction may stay open before it is reported. The default is one minute, like Kafka's
     * transaction timeout.
     */
    public Duration maxTransactionAge() {
        return checkpointInterval.multipliedBy(3);
    }

    /** Describes the settings that shape Redis's values. If the text changes, every key is republished. */
    public String servingSettings(Catalog catalog) {
        return "catalog " + catalog.version() + " " + catalog.sha256()
                + catalog.stamp().customFeaturesSha256() + ", new "
                + stateSettings.newItems().maxItems() + ", buckets "
                + stateSettings.tiling().maxBuckets() + ", compact " + PublishedDefinitions.FORMAT
                + stateSettings.retention().servingSettings();
    }
}
