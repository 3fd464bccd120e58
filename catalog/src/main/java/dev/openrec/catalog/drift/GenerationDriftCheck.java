package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.UserOption;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.GenerationManifest;
import dev.openrec.history.generation.GenerationStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Checks that the current generation, which {@code show} and {@code export} read, was built with the catalog. */
final class GenerationDriftCheck {
    static final String NAME = "data";

    private GenerationDriftCheck() {}

    static DriftCheckResult of(CatalogStamp wanted, DataFolder data) {
        Optional<Generation> current;
        try {
            if (!data.root().exists()) {
                throw new OpenrecException("There is no data folder at " + data.root() + ".");
            }
            current = new GenerationStore(data).findCurrent();
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list " + data.generations(), e);
        }
        CatalogStamp inUse = new FeatureCatalogStore(data).stampInUse();
        List<String> notes = inUse.equals(wanted)
                ? List.of()
                : List.of("the folder's jobs use " + inUse + ", not the one that was checked.");
        if (current.isEmpty()) {
            return new DriftCheckResult(
                    NAME,
                    DriftCheckResult.Outcome.SKIPPED,
                    data.root() + " has no current generation",
                    List.of(),
                    notes);
        }
        GenerationManifest manifest = current.get().manifest();
        CatalogStamp found = new CatalogStamp(manifest.catalogVersion(), manifest.catalogSha256());
        String subject = "generation " + manifest.id();
        String remedy = inUse.equals(wanted)
                ? "Run 'openrec rebuild'."
                : "Switch to the catalog with 'openrec catalog " + UserOption.USE
                        + " FILE', then run 'openrec rebuild'.";
        List<DriftFinding> findings = found.equals(wanted)
                ? List.of()
                : List.of(new DriftFinding("old-generation", subject, "it was made under " + found, remedy));
        return DriftCheckResult.of(NAME, subject + " in " + data.root(), findings, notes);
    }
}
