package dev.openrec.rebuild;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.rebuild.resolve.HistoryScanPlan;
import dev.openrec.rebuild.restore.HBaseRestorer;
import dev.openrec.rebuild.restore.RedisRestorer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The result of a rebuild.
 *
 * @param firstJunk for each reason, the location and error of the first history line that is not a valid message
 * @param windowsEmpty whether every counted event is older than the longest window
 * @param busiestUser the user with the most events, as an example to look at
 * @param redis null if Redis was not restored
 * @param hbase null if HBase was not restored
 * @param pruned the ids of the old generations that were deleted
 */
public record RebuildReport(
        RebuildGenerationManifest manifest,
        HistoryScanPlan scanPlan,
        Map<String, String> firstJunk,
        boolean windowsEmpty,
        @Nullable EntityRef busiestUser,
        RedisRestorer.@Nullable Result redis,
        HBaseRestorer.@Nullable RowCounts hbase,
        List<String> pruned) {}
