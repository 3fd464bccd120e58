package dev.openrec.history.generation;

import dev.openrec.history.log.CompactionLineage;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A generation as the start of a later history: what it stands in for, and what it lacks.
 *
 * @param newSlices the lines of history that it was not made from
 */
public record BaseGeneration(Generation generation, GenerationManifest manifest, List<HistoryFileSlice> newSlices) {
    /** Empty if history no longer has every file of the generation's, as it was or inside a merged file. */
    public static Optional<BaseGeneration> of(Generation generation, HistoryListing history) throws IOException {
        GenerationManifest manifest = generation.manifest();
        Set<HistoryFile> known = new HashSet<>(manifest.files());
        Set<HistoryFile> missing = new HashSet<>(known);
        List<HistoryFileSlice> lacking = new ArrayList<>();
        for (HistoryFile file : history.files()) {
            CompactionLineage lineage = known.contains(file)
                    ? CompactionLineage.unmerged(file)
                    : CompactionLineage.of(history.folder(), file);
            lineage.files().forEach(missing::remove);
            lacking.addAll(lineage.slicesNotIn(known::contains, history.folder()));
        }
        return Optional.of(new BaseGeneration(generation, manifest, lacking)).filter(base -> missing.isEmpty());
    }
}
