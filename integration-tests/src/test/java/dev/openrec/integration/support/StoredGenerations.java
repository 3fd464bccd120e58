package dev.openrec.integration.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.tables.GenerationTables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Reads the generations in a sandbox, and finds their files. */
public record StoredGenerations(Sandbox sandbox) {
    public DataFolder data() {
        return new DataFolder(FileLocation.of(sandbox.data.toFile()));
    }

    public RebuildGeneration current() throws IOException {
        return new RebuildGenerationStore(data()).current();
    }

    public GenerationTables currentTables() throws IOException {
        return current().manifest().tables();
    }

    public List<Path> filesOf(GenerationTables tables) {
        return tables.files().map(this::pathOf).toList();
    }

    public Path pathOf(SortedFile file) {
        return sandbox.data.resolve(file.path());
    }

    /** Asserts that the table files on disk are those of the kept generations and these others, and no more. */
    public void assertOnlyFilesInUseExist(List<Path> pinned) throws IOException {
        Set<Path> inUse = new TreeSet<>(pinned);
        for (RebuildGeneration generation : new RebuildGenerationStore(data()).newestFirst()) {
            inUse.addAll(filesOf(generation.manifest().tables()));
        }
        assertThat(sandbox.files("feature-tables")).isEqualTo(List.copyOf(inUse));
    }
}
