package dev.openrec.serving.batch;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.retention.ErasedUsers;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.HistoryRollbackGuard;
import java.util.List;

/**
 * The history that a batch job has listed, its catalog, and the fence that its writes to Redis must pass. The fence's watermark must
 * have been read before history was listed, so that the listing holds all that the watermark covers.
 */
public record BatchHistoryAndFence(
        List<HistoryFile> files,
        HistoryRollbackGuard.HistorySize size,
        RedisRevisionFence fence,
        HistoryLossPolicy lossPolicy,
        Catalog catalog,
        ErasedUsers erased) {

    /** Returns a copy with which a pass records no file in Redis. Its {@code size} still counts the files. */
    public BatchHistoryAndFence withoutFiles() {
        return new BatchHistoryAndFence(List.of(), size, fence, lossPolicy, catalog, erased);
    }
}
