package dev.openrec.rebuild.resolve;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryInventory;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryLossCheck;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a batch job reads: a base generation plus the history lines that came after it, or else all of history.
 *
 * @param base null if the job reads all of history
 * @param fullScanReason tells the user why there is no base generation; empty if there is one
 */
public record HistoryScanPlan(
        HistoryListing history, @Nullable IncrementalBaseGeneration base, String fullScanReason) {
    /** Lists history, and fails if it has lost files. It changes nothing. */
    public static HistoryScanPlan of(BatchJobConfig config) {
        return of(config, null, ProgressListener.SILENT);
    }

    /** With a workspace, also verifies the checksums of the files to be read, and updates history's inventory. */
    public static HistoryScanPlan of(
            BatchJobConfig config, @Nullable JobWorkspace workspace, ProgressListener progress) {
        // The loss check asks which files will be read. Remembering that plan saves reading the manifest again.
        Map<List<HistoryFile>, HistoryScanPlan> plans = new HashMap<>();
        Function<List<HistoryFile>, HistoryScanPlan> planFor = listed ->
                plans.computeIfAbsent(listed, files -> of(config, HistoryListing.of(config.history(), files)));
        try {
            HistoryLossCheck check = new HistoryInventory(config.data(), config.history()).check();
            check = config.losses()
                    .apply(
                            check,
                            files -> planFor.apply(files).filesToRead(),
                            config.dryRun() ? null : workspace,
                            progress);
            return planFor.apply(check.files());
        } catch (IOException e) {
            throw OpenrecException.because("Cannot check the history at " + config.history(), e);
        }
    }

    private static HistoryScanPlan of(BatchJobConfig config, HistoryListing history) {
        if (config.full()) {
            return fullScan(history, OptionNameInMessage.FULL + " was given");
        }
        try {
            Optional<RebuildGeneration> current = new RebuildGenerationStore(config.data()).findCurrent();
            if (current.isEmpty()) {
                return fullScan(history, "there is no generation yet");
            }
            String name = "generation " + current.get().id();
            Optional<IncrementalBaseGeneration> base = IncrementalBaseGeneration.of(current.get(), history);
            RebuildGenerationManifest manifest =
                    base.map(IncrementalBaseGeneration::manifest).orElseGet(current.get()::manifest);
            if (!manifest.history().equals(history.folder().toString())) {
                return fullScan(history, name + " was made from " + manifest.history());
            }
            if (base.isEmpty()) {
                return fullScan(history, "a file that " + name + " was made from has changed or gone");
            }
            return !manifest.hasCurrentRules()
                    ? fullScan(history, name + " was made by another version of openrec")
                    : new HistoryScanPlan(history, base.get(), "");
        } catch (IOException | OpenrecException e) {
            OpenrecException unusable = OpenrecException.because("the current generation is unusable", e);
            return fullScan(history, String.valueOf(unusable.getMessage()));
        }
    }

    static HistoryScanPlan fullScan(HistoryListing history, String reason) {
        return new HistoryScanPlan(history, null, reason);
    }

    public List<HistoryFileSlice> slices() {
        return base != null ? base.newSlices() : history.slices();
    }

    public long files() {
        return filesToRead().size();
    }

    public long bytes() {
        return slices().stream().mapToLong(HistoryFileSlice::bytes).sum();
    }

    private List<HistoryFile> filesToRead() {
        return slices().stream().map(HistoryFileSlice::file).distinct().toList();
    }
}
