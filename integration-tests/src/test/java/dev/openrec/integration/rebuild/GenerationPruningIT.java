package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.ProgressListener;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.generation.GenerationFileStore;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.StoredGenerations;
import dev.openrec.integration.support.WatchedLocalFileSystem;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.SnapshotAssertions;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GenerationPruningIT {
    private Sandbox sandbox;
    private StoredGenerations stored;
    private int seed;

    @BeforeEach
    void oneGeneration(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        stored = new StoredGenerations(sandbox);
        sandbox.environment.put("OPENREC_GENERATIONS_KEEP", "1");
        rebuildWithMoreHistory("");
    }

    @Test
    void eachKeptGenerationStaysReadableWhileLaterOnesMergeItsFiles() throws IOException {
        sandbox.environment.put("OPENREC_GENERATIONS_KEEP", "3");
        Map<String, Map<String, JsonNode>> expected = new HashMap<>();
        expected.put(stored.current().id(), new FeatureRecount(sandbox.history("event")).atClock(sandbox.clock));
        List<Path> firstFiles = stored.filesOf(stored.currentTables());

        // An as-of time in the past needs a state of its own, and one in the future shares the current one's files.
        for (long daysAhead : new long[] {0, -9, 0, 0, 1, -2, 3, 4, 0, 0}) {
            long asOf = sandbox.clock + daysAhead * 86_400;
            String id = rebuildWithMoreHistory(daysAhead == 0 ? "" : " --as-of " + asOf);
            FeatureRecount recount = new FeatureRecount(sandbox.history("event"));
            expected.put(id, daysAhead == 0 ? recount.atClock(asOf) : recount.asOf(asOf));

            stored.assertOnlyFilesInUseExist(List.of());
            for (String kept : sandbox.generations()) {
                SnapshotAssertions.assertSame(
                        sandbox.run("export --generation", kept).snapshots(), expected.get(kept), kept);
            }
        }

        assertThat(sandbox.generations()).hasSize(3);
        assertThat(firstFiles).anyMatch(Files::notExists);
    }

    @Test
    void aStartingStreamsFilesOutliveTheirGenerationUntilTheStreamReleasesThem() throws IOException {
        RebuildGeneration loading = stored.current();
        GenerationTables tables = stored.currentTables();
        try (JobWorkspace stream = openStream()) {
            Closeable pin = new GenerationFileStore(stored.data())
                    .pin(stream, loading, tables)
                    .orElseThrow();

            rebuildUntilAFileIsUnused(tables);

            stored.assertOnlyFilesInUseExist(stored.filesOf(tables));
            pin.close();
            sandbox.run("rebuild").succeeded();
            stored.assertOnlyFilesInUseExist(List.of());
        }
    }

    @Test
    void aKilledStreamsPinEndsWhenTheNextStreamStarts() throws IOException {
        GenerationTables tables = stored.currentTables();
        try (JobWorkspace killed = openStream()) {
            assertThat(new GenerationFileStore(stored.data()).pin(killed, stored.current(), tables))
                    .isPresent();
        }
        rebuildUntilAFileIsUnused(tables);

        openStream().close();
        sandbox.run("rebuild").succeeded();

        stored.assertOnlyFilesInUseExist(List.of());
    }

    @Test
    void aPinAtAnyMomentOfPruningEitherKeepsEveryFileOrIsRefused() throws IOException {
        Set<Boolean> wasPinned = new HashSet<>();
        try (JobWorkspace stream = openStream()) {
            RebuildGeneration loading = stored.current();
            GenerationTables tables = stored.currentTables();
            List<Path> files = stored.filesOf(tables);
            sandbox.addRandomHistory(++seed, "dt=1/more");
            Set<File> deletedAfterAPinWouldSucceed = new HashSet<>();

            WatchedLocalFileSystem.watching(
                            sandbox.data.resolve("feature-tables"),
                            file -> {
                                Optional<Closeable> pin =
                                        new GenerationFileStore(stored.data()).pin(stream, loading, tables);
                                wasPinned.add(pin.isPresent());
                                if (pin.isPresent()) {
                                    files.stream()
                                            .filter(path -> path.startsWith(file.toPath()))
                                            .forEach(path -> deletedAfterAPinWouldSucceed.add(file));
                                    pin.get().close();
                                }
                            },
                            () -> sandbox.run("rebuild"))
                    .succeeded();

            assertThat(files).anyMatch(Files::notExists);
            assertThat(deletedAfterAPinWouldSucceed).isEmpty();
            assertThat(wasPinned).containsExactlyInAnyOrder(true, false);
        }
    }

    @Test
    void noFileIsDeletedWhileAKeptManifestCannotBeRead() throws IOException {
        sandbox.environment.put("OPENREC_GENERATIONS_KEEP", "2");
        List<Path> files = stored.filesOf(stored.currentTables());
        Files.writeString(stored.current().folder().file().toPath().resolve("manifest.json"), "{");

        rebuildWithMoreHistory("");
        assertThat(files).allMatch(Files::exists);

        rebuildWithMoreHistory("");
        stored.assertOnlyFilesInUseExist(List.of());
    }

    private void rebuildUntilAFileIsUnused(GenerationTables tables) throws IOException {
        while (stored.filesOf(stored.currentTables()).containsAll(stored.filesOf(tables))) {
            assertThat(seed).isLessThan(10);
            rebuildWithMoreHistory("");
        }
    }

    private String rebuildWithMoreHistory(String options) throws IOException {
        sandbox.addRandomHistory(++seed, "dt=1/part-" + seed);
        return sandbox.run("rebuild --json" + options).json().path("generation").asText();
    }

    private JobWorkspace openStream() throws IOException {
        return JobWorkspace.openForStream(stored.data(), "state", holder -> {}, ProgressListener.SILENT);
    }
}
