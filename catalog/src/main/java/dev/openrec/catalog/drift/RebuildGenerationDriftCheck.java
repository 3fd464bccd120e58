package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.catalog.DriftFinding;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationManifest;
import dev.openrec.history.generation.RebuildGenerationStore;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Checks that the current generation, which {@code show} and {@code export} read, was built with the catalog. */
final class RebuildGenerationDriftCheck {
    static final String NAME = "data";

    private RebuildGenerationDriftCheck() {}

    static CatalogDriftCheckResult of(CatalogStamp wanted, DataFolder data) {
        Optional<RebuildGeneration> current;
        try {
            if (!data.root().exists()) {
                throw new OpenrecException("There is no data folder at " + data.root() + ".");
            }
            current = new RebuildGenerationStore(data).findCurrent();
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list " + data.generations(), e);
        }
        CatalogStamp inUse = new FeatureCatalogStore(data).stampInUse();
        List<String> notes = inUse.equals(wanted)
                ? List.of()
                : List.of("the folder's jobs use " + inUse + ", not the one that was checked.");
        if (current.isEmpty()) {
            return new CatalogDriftCheckResult(
                    NAME,
                    CatalogDriftCheckResult.Outcome.SKIPPED,
                    data.root() + " has no current generation",
                    List.of(),
                    notes);
        }
        RebuildGenerationManifest manifest = current.get().manifest();
        CatalogStamp found = manifest.stamp();
        String subject = "generation " + manifest.id();
        String remedy = inUse.equals(wanted)
                ? "Run 'openrec rebuild'."
                : "Switch to the catalog with 'openrec catalog " + OptionNameInMessage.USE
                        + " FILE', then run 'openrec rebuild'.";
        List<DriftFinding> findings = found.equals(wanted)
                ? List.of()
                : List.of(new DriftFinding("old-generation", subject, "it was made under " + found, remedy));
        return CatalogDriftCheckResult.of(NAME, subject + " in " + data.root(), findings, notes);
    }
}
