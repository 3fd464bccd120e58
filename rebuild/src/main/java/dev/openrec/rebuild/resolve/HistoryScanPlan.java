package dev.openrec.rebuild.resolve;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.BaseGeneration;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.generation.GenerationStore;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a batch job reads: the current generation and the lines that it lacks, or else all of history.
 *
 * @param fullScanReason why there is no head; empty if there is one
 */
public record HistoryScanPlan(
        HistoryListing history, @Nullable BaseGeneration base, String fullScanReason) {
    /** Lists history now, and fails if it has lost files. It changes nothing. */
    public static HistoryScanPlan of(BatchJobConfig config) {
        return of(config, null, ProgressListener.SILENT);
    }

    /** With a workspace, it also checks the contents of the files to be read, and brings the inventory up to date. */
    public static HistoryScanPlan of(
            BatchJobConfig config, @Nullable JobWorkspace workspace, ProgressListener progress) {
        Function<List<HistoryFile>, HistoryScanPlan> plan =
                files -> of(config, HistoryListing.of(config.history(), files));
        try {
            return plan.apply(config.losses()
                    .apply(
                            new HistoryInventory(config.data(), config.history()).check(),
                            files -> plan.apply(files).slices().stream()
                                    .map(HistoryFileSlice::file)
                                    .toList(),
                            config.dryRun() ? null : workspace,
                            progress)
                    .files());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot check the history at " + config.history(), e);
        }
    }

    private static HistoryScanPlan of(BatchJobConfig config, HistoryListing history) {
        if (config.full()) {
            return fullScan(history, "--full was given");
        }
        try {
            Optional<Generation> current = new GenerationStore(config.data()).findCurrent();
            if (current.isEmpty()) {
                return fullScan(history, "there is no generation yet");
            }
            String name = "generation " + current.get().id();
            Optional<BaseGeneration> head = BaseGeneration.of(current.get(), history);
            GenerationManifest manifest = head.map(BaseGeneration::manifest).orElseGet(current.get()::manifest);
            if (!manifest.history().equals(history.folder().toString())) {
                return fullScan(history, name + " was made from " + manifest.history());
            }
            if (head.isEmpty()) {
                return fullScan(history, "a file that " + name + " was made from has changed or gone");
            }
            return !manifest.hasCurrentRules()
                    ? fullScan(history, name + " was made by another version of openrec")
                    : new HistoryScanPlan(history, head.get(), "");
        } catch (IOException | OpenrecException e) {
            return fullScan(
                    history,
                    OpenrecException.because("the current generation is unusable", e)
                            .getMessage());
        }
    }

    static HistoryScanPlan fullScan(HistoryListing history, @Nullable String why) {
        return new HistoryScanPlan(history, null, String.valueOf(why));
    }

    public List<HistoryFileSlice> slices() {
        return base != null ? base.newSlices() : history.slices();
    }

    public long files() {
        return slices().stream().map(HistoryFileSlice::file).distinct().count();
    }

    public long bytes() {
        return slices().stream().mapToLong(HistoryFileSlice::bytes).sum();
    }
}
