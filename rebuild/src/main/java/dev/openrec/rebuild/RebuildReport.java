package dev.openrec.rebuild;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a rebuild did.
 *
 * @param firstJunk the place and cause of one junk line for each reason
 * @param windowsEmpty whether every counted event is older than the longest window
 * @param example an entity with many events, to look at first
 * @param redis by what was written; null if Redis was not named
 * @param wrongType describes the keys of the wrong type that were passed over; null if there are none
 * @param hbase null if HBase was not named
 */
public record RebuildReport(
        GenerationManifest manifest,
        HistoryScanPlan reading,
        Map<String, String> firstJunk,
        boolean windowsEmpty,
        @Nullable Entity example,
        @Nullable Map<RedisKeyKind, RedisWriteCounts> redis,
        @Nullable String wrongType,
        @Nullable HBaseRowCounts hbase,
        List<String> pruned) {

    /** How many writes came to each {@link Outcome}. */
    public record RedisWriteCounts(long written, long superseded, long leftToOtherJob) {}

    /** How many HBase rows were put or removed, and how many could not be. */
    public record HBaseRowCounts(long written, long keyTooLong) implements Serializable {}
}
