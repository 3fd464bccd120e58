package dev.openrec.stream.seed;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.RestartRequiredException;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import java.util.List;

/**
 * What a new state needs from its seed.
 *
 * @param history all of history's files
 */
public record StateSeedRequest(List<HistoryFile> history, Catalog catalog, StreamContext context, StopSignal stop) {
    /**
     * Reports to the metrics that the load is alive. Call it often; any thread may.
     *
     * @throws RestartRequiredException if the user wants the stream to stop
     */
    public void heartbeat() {
        context.metrics()
                .heartbeat(
                        context.clock().instant(),
                        StreamMetrics.Phase.LOADING_HISTORY,
                        context.metrics().lag());
        if (stop.await(Duration.ZERO)) {
            throw new RestartRequiredException("Stopping before the state is loaded. The next start loads it again.");
        }
    }
}
