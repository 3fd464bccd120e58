package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.RebuildGenerationStore;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.InstalledArchive;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.StoredGenerations;
import dev.openrec.integration.support.WatchedLocalFileSystem;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestMessages;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Stops a rebuild at each change that it makes to the data folder. The rebuild under test adds deltas, merges some,
 * and prunes the generation that it started from.
 */
class GenerationCrashIT {
    private Sandbox sandbox;
    private StoredGenerations stored;
    private Map<String, JsonNode> previous;
    private Map<String, JsonNode> next;

    @BeforeEach
    void aGenerationAndNewHistory(@TempDir Path folder) throws IOException {
        sandbox = new Sandbox(folder);
        stored = new StoredGenerations(sandbox);
        sandbox.environment.put("OPENREC_GENERATIONS_KEEP", "1");
        sandbox.addHistory(
                "event/dt=1/a",
                List.of(
                        TestMessages.event("e1", "u1", "i1", "click", Sandbox.NOW),
                        TestMessages.event("e2", "u2", "i2", "click", Sandbox.NOW)));
        sandbox.run("rebuild").succeeded();
        previous = sandbox.run("export").snapshots();
        sandbox.addHistory("event/dt=1/b", List.of(TestMessages.event("e1", "u1", "i1", "buy", Sandbox.NOW + 1)));
        next = new FeatureRecount(sandbox.history("event")).atClock(Sandbox.NOW);
    }

    @Test
    void aKillAtAnyStepLeavesAWholeGenerationAndTheNextRunCleansUp() throws IOException {
        // A copy of the data folder holds what a kill at that moment would leave.
        Map<String, Path> copiesByContent = new LinkedHashMap<>();
        WatchedLocalFileSystem.watching(
                        sandbox.data,
                        file -> {
                            String content = sandbox.files("").stream()
                                    .map(existing ->
                                            existing + " " + existing.toFile().length())
                                    .collect(Collectors.joining("\n"));
                            if (!copiesByContent.containsKey(content)) {
                                copiesByContent.put(content, copyOfData("killed-" + copiesByContent.size()));
                            }
                        },
                        () -> sandbox.run("rebuild"))
                .succeeded();

        Set<Boolean> wasCommitted = new HashSet<>();
        for (Map.Entry<String, Path> killed : copiesByContent.entrySet()) {
            replaceDataWith(killed.getValue());
            wasCommitted.add(assertIsWholeAndRecovers(killed.getKey()));
        }

        assertThat(copiesByContent).hasSizeGreaterThan(20);
        assertThat(wasCommitted).containsExactlyInAnyOrder(false, true);
    }

    @Test
    void aDiskThatFailsFromAnyStepOnGivesAClearErrorAndLeavesAWholeGeneration() throws IOException {
        Path start = copyOfData("start");
        int healthyChanges = 0;
        for (; ; healthyChanges++) {
            replaceDataWith(start);
            AtomicInteger changesLeft = new AtomicInteger(healthyChanges);

            CommandResult result = WatchedLocalFileSystem.watching(
                    sandbox.data,
                    file -> {
                        if (!isForTheLease(file) && changesLeft.getAndDecrement() <= 0) {
                            throw new IOException("The disk has failed");
                        }
                    },
                    () -> sandbox.run("rebuild"));

            if (changesLeft.get() >= 0) {
                break;
            }
            if (result.status() != 0) {
                result.failed(1, "The disk has failed");
            }
            boolean wasCommitted = assertIsWholeAndRecovers("after " + healthyChanges + " changes");
            assertThat(wasCommitted || result.status() != 0).isTrue();
        }
        assertThat(healthyChanges).isGreaterThan(20);
    }

    @Test
    void aProcessThatIsKilledWhileItWritesTablesLeavesThePreviousGeneration() throws Exception {
        sandbox.addHistory(
                "event/dt=1/c",
                IntStream.range(0, 30_000)
                        .mapToObj(n -> TestMessages.event("many" + n, "u1", "i1", "click", Sandbox.NOW - 1))
                        .toList());
        next = new FeatureRecount(sandbox.history("event")).atClock(Sandbox.NOW);
        List<Path> filesBefore = sandbox.files("feature-tables");
        CommandProcess rebuild = new CommandProcess(
                sandbox.folder, Map.of(), List.of(InstalledArchive.openrec(), "rebuild", "--data", sandbox.data));

        rebuild.await(() -> !filesBefore.containsAll(sandbox.files("feature-tables")));

        assertThat(rebuild.kill().status()).isEqualTo(137);
        assertThat(assertIsWholeAndRecovers("kill -9")).isFalse();
    }

    @Test
    void aKilledRunsFilesAreDeletedBeforeTheNextRunNeedsTheirSpace() throws IOException {
        Path leftover = Files.createDirectory(sandbox.data.resolve("feature-tables/killed"))
                .resolve("state-0");
        Files.write(leftover, new byte[1]);

        WatchedLocalFileSystem.watching(
                        sandbox.data.resolve("feature-tables"),
                        file -> {
                            if (file.getName().startsWith("ledger") && Files.exists(leftover)) {
                                throw new IOException("No space left on device");
                            }
                        },
                        () -> sandbox.run("rebuild"))
                .succeeded();
    }

    /** Returns whether the stopped run had committed its generation. */
    private boolean assertIsWholeAndRecovers(String context) throws IOException {
        String current = stored.current().id();
        boolean wasCommitted = !current.startsWith("000001");
        for (RebuildGeneration generation : new RebuildGenerationStore(stored.data()).newestFirst()) {
            generation
                    .manifest()
                    .tables()
                    .files()
                    .forEach(file -> file.verify(stored.data().root()));
        }
        SnapshotAssertions.assertSame(sandbox.run("export").snapshots(), wasCommitted ? next : previous, context);

        assertThat(sandbox.run("rebuild --json").json().at("/read/generation").asText())
                .as(context)
                .isEqualTo(current);

        SnapshotAssertions.assertSame(sandbox.run("export").snapshots(), next, context);
        assertThat(sandbox.generations()).as(context).hasSize(1);
        stored.assertOnlyFilesInUseExist(List.of());
        assertThat(sandbox.files("_work/batch")).as(context).isEmpty();
        return wasCommitted;
    }

    /** A job keeps trying to get its lease for minutes, so these changes must not fail. */
    private static boolean isForTheLease(File file) {
        return file.getName().equals("_work") || file.getPath().contains("batch.lease");
    }

    private Path copyOfData(String name) throws IOException {
        Path copy = sandbox.folder.resolve(name);
        FileUtils.copyDirectory(
                sandbox.data.toFile(), copy.toFile(), file -> !file.getName().equals("batch.lock"));
        return copy;
    }

    /**
     * The copy takes the data folder's place, since a generation is used only with the history that it was made from.
     * The lock file stays the same file, which tells the next job that the holder of the lease has ended.
     */
    private void replaceDataWith(Path copy) throws IOException {
        Path lock = sandbox.data.resolve("_work/batch.lock");
        Path keptLock = Files.move(lock, sandbox.folder.resolve("batch.lock"));
        FileUtils.deleteDirectory(sandbox.data.toFile());
        FileUtils.copyDirectory(copy.toFile(), sandbox.data.toFile());
        Files.move(keptLock, lock);
    }
}
