package dev.openrec.stores.generation;

import dev.openrec.stores.history.History;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Lineage;
import dev.openrec.stores.history.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A generation as the start of a later history: what it stands in for, and what it lacks.
 *
 * @param lacking the lines of history that it was not made from
 */
public record Head(Generation generation, Manifest manifest, List<Slice> lacking) {
    /** Empty if history no longer has every file of the generation's, as it was or inside a merged file. */
    public static Optional<Head> of(Generation generation, History history) throws IOException {
        Manifest manifest = generation.manifest();
        Set<HistoryFile> known = new HashSet<>(manifest.files());
        Set<HistoryFile> missing = new HashSet<>(known);
        List<Slice> lacking = new ArrayList<>();
        for (HistoryFile file : history.files()) {
            Lineage lineage = known.contains(file) ? Lineage.plain(file) : Lineage.of(history.folder(), file);
            lineage.files().forEach(missing::remove);
            lacking.addAll(lineage.beyond(known::contains, history.folder()));
        }
        return Optional.of(new Head(generation, manifest, lacking)).filter(head -> missing.isEmpty());
    }
}
