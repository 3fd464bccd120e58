package dev.openrec.history.generation;

import static java.util.Objects.requireNonNull;

import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.GenerationTables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A generation that an incremental job starts from, together with the history that was added since.
 *
 * @param newSlices the history lines that the generation does not include
 */
public record IncrementalBaseGeneration(
        RebuildGeneration generation, RebuildGenerationManifest manifest, List<HistoryFileSlice> newSlices) {
    /** Valid only if the manifest {@linkplain RebuildGenerationManifest#hasCurrentRules has current rules}. */
    public GenerationTables tables() {
        return requireNonNull(manifest.tables());
    }

    /** Returns empty unless each of the generation's input files is still in history, unchanged or merged, and nothing has been removed from history since. */
    public static Optional<IncrementalBaseGeneration> of(RebuildGeneration generation, HistoryListing history)
            throws IOException {
        RebuildGenerationManifest manifest = generation.manifest();
        Set<HistoryFile> known = new HashSet<>(manifest.files());
        Set<HistoryFile> missing = new HashSet<>(known);
        List<HistoryFileSlice> newSlices = new ArrayList<>();
        for (HistoryFile file : history.files()) {
            CompactionLineage lineage = known.contains(file)
                    ? CompactionLineage.unmerged(file)
                    : CompactionLineage.of(history.folder(), file).sinceRewrites();
            lineage.files().forEach(missing::remove);
            lineage.slicesNotIn(known::contains, history.folder())
                    .forEach(slice -> newSlices.add(slice.excluding(history.exclusions())));
        }
        return missing.isEmpty()
                        && manifest.exclusionsVersion() == history.exclusions().version()
                ? Optional.of(new IncrementalBaseGeneration(generation, manifest, newSlices))
                : Optional.empty();
    }
}
