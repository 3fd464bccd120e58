package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.StoredGenerations;
import dev.openrec.integration.support.WatchedLocalFileSystem;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages a generation's files. {@code SortedTableTest} damages every byte of one table file. */
class GenerationDamageIT extends RedisTestBase {
    private StoredGenerations stored;
    private Map<String, JsonNode> snapshots;

    private enum Damage {
        FLIPPED_BIT,
        TRUNCATED,
        DELETED;

        void applyTo(Path file, Random random) throws IOException {
            byte[] bytes = Files.readAllBytes(file);
            int at = random.nextInt(bytes.length);
            bytes[at] ^= (byte) (1 << random.nextInt(Byte.SIZE));
            switch (this) {
                case FLIPPED_BIT -> Files.write(file, bytes);
                case TRUNCATED -> Files.write(file, Arrays.copyOf(bytes, at));
                case DELETED -> Files.delete(file);
            }
        }
    }

    @BeforeEach
    void aGenerationWithDeltas() throws IOException {
        stored = new StoredGenerations(sandbox);
        sandbox.environment.put("OPENREC_GENERATIONS_KEEP", "100");
        sandbox.addRandomHistory(1, DAY + "a");
        sandbox.run("rebuild").succeeded();
        addEvents("b", TestMessages.event("later", "u1", "i1", "click", NOW));
        sandbox.run("rebuild").succeeded();
        snapshots = sandbox.run("export").snapshots();
    }

    @ParameterizedTest
    @EnumSource(Damage.class)
    void everyCommandGivesTheRightValuesOrNamesTheDamagedFile(Damage damage) throws IOException {
        Random random = new Random(damage.name().length());
        RebuildGeneration generation = stored.current();
        GenerationTables tables = stored.currentTables();
        GenerationBucket bucket = tables.bucketOf(new EntityRef(EntityKind.USER, "u1"));
        Path folder = generation.folder().file().toPath();
        List<Path> files =
                new ArrayList<>(List.of(folder.resolve("manifest.json"), folder.resolve("manifest-checksum.json")));
        Stream.of(tables.sources().table(), bucket.ledger(), bucket.events(), bucket.state())
                .flatMap(table -> table.files().stream())
                .forEach(file -> files.add(stored.pathOf(file)));
        Sandbox withoutRedis = new Sandbox(sandbox.folder);
        Set<Integer> statuses = new HashSet<>();

        for (Path file : files) {
            byte[] intact = Files.readAllBytes(file);
            damage.applyTo(file, random);

            CommandResult show = withoutRedis.run("show user u1 --json");
            CommandResult export = sandbox.run("export");
            for (CommandResult result : List.of(show, export)) {
                statuses.add(result.status());
                if (result.status() != 0) {
                    result.failed(1, file.getParent().getFileName().toString(), "openrec rebuild");
                    assertThat(result.out()).isEmpty();
                }
            }
            assertThat(show.status() != 0 || show.json().equals(snapshots.get("user:u1")))
                    .as("show, " + file)
                    .isTrue();
            assertThat(export.status() != 0 || export.snapshots().equals(snapshots))
                    .as("export, " + file)
                    .isTrue();
            assertBackfillAndRebuildServeTheRecount(file.toString());
            assertThat(sandbox.run("export").snapshots()).isEqualTo(snapshots);

            stored.current().folder().deleteRecursively();
            Files.write(file, intact);
            assertThat(stored.current()).isEqualTo(generation);
        }

        assertThat(statuses).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void aFlippedBitInTheManifestOrItsChecksumIsFound() throws IOException {
        RebuildGeneration generation = stored.current();
        for (Path file : sandbox.files("features/" + generation.id())) {
            byte[] intact = Files.readAllBytes(file);
            for (int at = 0; at < intact.length; at += at < 100 ? 1 : 7) {
                byte[] flipped = intact.clone();
                flipped[at] ^= (byte) (1 << (at % Byte.SIZE));
                Files.write(file, flipped);

                assertThatThrownBy(generation::manifest, "byte %d of %s", at, file)
                        .isInstanceOf(OpenrecException.class);
            }
            Files.write(file, intact);
        }
    }

    /** The check at a job's start reads all of a small generation, so only later damage reaches the job's own reads. */
    @ParameterizedTest
    @ValueSource(strings = {"rebuild", "backfill", "rebuild --master local[2]"})
    void aJobThatReadsADamagedBlockStartsAgainFromHistory(String command) throws IOException {
        List<Path> intact = new ArrayList<>(stored.filesOf(stored.currentTables()));
        addEvents("c", TestMessages.event("newest", "u1", "i1", "buy", NOW));
        redis.flushAll();

        CommandResult result = WatchedLocalFileSystem.watching(
                sandbox.data,
                file -> {
                    while (file.getName().startsWith("shuffle") && !intact.isEmpty()) {
                        Path damaged = intact.remove(0);
                        byte[] bytes = Files.readAllBytes(damaged);
                        bytes[Long.BYTES] ^= 1;
                        Files.write(damaged, bytes);
                    }
                },
                () -> sandbox.run(command));

        assertThat(result.succeeded().err()).contains("is damaged", "Reading all of history instead");
        assertServesTheRecountedSnapshots(command);
    }

    @Test
    void aJobThatFallsBackToHistoryFirstVerifiesIt() throws IOException {
        Files.delete(stored.filesOf(stored.currentTables()).get(0));
        Path history = sandbox.data.resolve("hive/event/" + DAY + "b");
        FileTime modified = Files.getLastModifiedTime(history);
        Files.writeString(history, Files.readString(history).replace("u1", "u2"));
        Files.setLastModifiedTime(history, modified);

        sandbox.run("rebuild").failed(1, "no longer holds the bytes", "--accept-loss");
    }

    private void assertBackfillAndRebuildServeTheRecount(String context) {
        redis.flushAll();
        sandbox.run("backfill").succeeded();
        assertServesTheRecountedSnapshots(context);

        redis.flushAll();
        JsonNode summary = sandbox.run("rebuild --json").json();
        assertThat(summary.at("/read/generation").isNull()).as(context).isTrue();
        sandbox.assertIsServedBy(server, 3);
    }

    private void assertServesTheRecountedSnapshots(String context) {
        SnapshotAssertions.assertSame(
                RedisContents.by(server).snapshots(),
                new FeatureRecount(sandbox.history("event")).atClock(NOW),
                context);
    }
}
