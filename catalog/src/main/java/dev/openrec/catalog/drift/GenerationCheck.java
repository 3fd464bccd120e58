package dev.openrec.catalog.drift;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.catalog.Finding;
import dev.openrec.core.feature.Stamp;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.Generations;
import dev.openrec.stores.generation.Manifest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Whether {@code show} and {@code export} would give the features of another catalog. */
final class GenerationCheck {
    static final String NAME = "data";

    private GenerationCheck() {}

    static Section of(Stamp wanted, DataFolder data) {
        Optional<Generation> current;
        try {
            if (!data.root().exists()) {
                throw new OpenrecException("There is no data folder at " + data.root() + ".");
            }
            current = new Generations(data).findCurrent();
        } catch (IOException | IllegalArgumentException e) {
            throw OpenrecException.because("Cannot list " + data.generations(), e);
        }
        Stamp inUse = new Catalogs(data).stampInUse();
        List<String> notes = inUse.equals(wanted)
                ? List.of()
                : List.of("the folder's jobs use " + inUse + ", not the one that was checked.");
        if (current.isEmpty()) {
            return new Section(
                    NAME, Section.Outcome.SKIPPED, data.root() + " has no current generation", List.of(), notes);
        }
        Manifest manifest = current.get().manifest();
        Stamp found = new Stamp(manifest.catalogVersion(), manifest.catalogSha256());
        String subject = "generation " + manifest.id();
        String remedy = inUse.equals(wanted)
                ? "Run 'openrec rebuild'."
                : "Put the catalog to use with 'openrec catalog --use FILE', then run 'openrec rebuild'.";
        return Section.of(
                NAME,
                subject + " in " + data.root(),
                found.equals(wanted)
                        ? List.of()
                        : List.of(new Finding("old-generation", subject, "it was made under " + found, remedy)),
                notes);
    }
}
