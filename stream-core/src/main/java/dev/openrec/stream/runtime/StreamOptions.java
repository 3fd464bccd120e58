package dev.openrec.stream.runtime;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stream.state.StateSettings;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a stream is to run.
 *
 * @param acceptLoss whether to go on when Kafka no longer has records that history lacks
 * @param overwriteSnapshots whether to start from no history over another job's snapshots
 * @param maxOutage how long an outage may last before the stream fails; null for ever
 * @param maxOutOfOrderness how far an event may be behind the newest of its partition without being counted as late
 */
public record StreamOptions(
        StateSettings stateSettings,
        Duration checkpointInterval,
        boolean untilCaughtUp,
        boolean acceptLoss,
        boolean overwriteSnapshots,
        @Nullable Duration maxOutage,
        Duration maxOutOfOrderness)
        implements Serializable {
    /** Leaves a checkpoint ten seconds to make history visible within thirty. */
    public static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(20);

    public static final Duration STORE_CHECK_INTERVAL = Duration.ofSeconds(2);
    public static final Duration HISTORY_SCAN_INTERVAL = Duration.ofSeconds(10);

    /** How long a producer's transaction may stay open before it is a problem. By default that is a minute, as is Kafka's transaction timeout. */
    public Duration maxTransactionAge() {
        return checkpointInterval.multipliedBy(3);
    }

    /** When this changes, so may every value in Redis. */
    public String servingSettings(Catalog catalog) {
        return "catalog " + catalog.version() + " " + catalog.sha256() + ", new "
                + stateSettings.newItems().maxItems() + ", buckets "
                + stateSettings.tiling().maxBuckets();
    }
}
