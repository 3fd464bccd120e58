package dev.openrec.serving.batch;

import dev.openrec.core.serving.RevisionFence;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.serving.redis.HistoryRollbackGuard;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The history that a batch job has listed, and the fence that its writes to Redis must pass. */
public record BatchJobInput(
        List<HistoryFile> files,
        HistoryRollbackGuard.HistorySize size,
        RevisionFence fence,
        HistoryLossPolicy lossPolicy) {
    /**
     * {@code watermark} must have been read before history was listed, so that the listing holds all that it covers.
     */
    public static BatchJobInput of(
            HistoryListing history,
            long historyEpoch,
            Optional<Instant> watermark,
            Instant now,
            HistoryLossPolicy lossPolicy) {
        return new BatchJobInput(
                history.files(),
                HistoryRollbackGuard.HistorySize.of(history, historyEpoch, watermark),
                RevisionFence.at(now, watermark),
                lossPolicy);
    }
}
