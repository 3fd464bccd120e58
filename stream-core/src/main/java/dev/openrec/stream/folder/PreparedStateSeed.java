package dev.openrec.stream.folder;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedFactory;
import dev.openrec.stream.seed.StateSeedRequest;
import java.io.Closeable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A seed that was built in the background, for an engine that can load it only after a restart.
 *
 * @param seed null if history is so small that the engine reads it line by line
 */
public record PreparedStateSeed(@Nullable StateSeed seed) implements Closeable {
    /** Builds the seed on the calling thread. The process must hold the stream's lease. */
    public static PreparedStateSeed build(
            DataFolder data, Catalog catalog, StreamContext context, StopSignal cancelled) {
        try (LeasedDataFolder folder = LeasedDataFolder.forBackgroundWork(data, context.progress())) {
            List<HistoryFile> history =
                    folder.listHistory(HistoryLossPolicy.FAIL, file -> false).files();
            Optional<StateSeed> seed = folder.openSeed(new StateSeedRequest(history, catalog, context, cancelled));
            if (seed.isEmpty()
                    && history.stream().mapToLong(HistoryFile::size).sum() >= StateSeedFactory.MIN_BYTES_TO_BUILD) {
                throw new OpenrecException("The temporary tables could not be built, and the stream's log says why.");
            }
            return new PreparedStateSeed(seed.orElse(null));
        }
    }

    /** Returns the seed if it still suits the catalog, the clock and history. Otherwise closes it. */
    Optional<StateSeed> takeFor(StateSeedRequest request, StreamDataFolder folder) {
        AsOfTime now = new AsOfTime.Now(request.context().clock().instant().getEpochSecond());
        Set<HistoryFile> inHistory = request.history().stream()
                .flatMap(file -> folder.lineageOf(file).files())
                .collect(Collectors.toSet());
        if (seed != null
                && seed.tables().hasStateFor(request.catalog(), now)
                && inHistory.containsAll(seed.coveredFiles())) {
            return Optional.of(seed);
        }
        close();
        return Optional.empty();
    }

    @Override
    public void close() {
        if (seed != null) {
            seed.close();
        }
    }
}
