package dev.openrec.integration.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.ParsedCatalogFile;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestCatalogBuilder;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Checks a catalog against the data that was computed with it, and follows a new feature into Redis. */
class CatalogIT extends StreamTestBase {
    @Test
    void snapshotsCarryTheCatalogHashAndEachKindOfDriftIsReported() throws Exception {
        Jedis redis = fixture.redis.client();
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        fixture.run("catalog --check").failed(1, "holds no snapshot");
        fixture.run("catalog --use", TestCatalogBuilder.original()).succeeded();
        fixture.run("rebuild").succeeded();

        assertThat(fixture.run("catalog --check").succeeded().out()).contains("clean    redis", "clean    data");
        String hash =
                HexFormat.of().formatHex(Digests.sha256().digest(Files.readAllBytes(TestCatalogBuilder.original())));
        assertThat(RedisContents.by(fixture.redis).snapshots().values())
                .isNotEmpty()
                .allMatch(json -> json.path("catalogSha256").asText().equals(hash));

        edit("user:{u1}", snapshot -> snapshot.put("catalogSha256", "0123"));
        edit(
                "user:{u2}",
                snapshot -> snapshot.withObjectProperty("stringFeatures").remove("preferred_categories"));
        edit("item:{i1}", snapshot -> snapshot.withObjectProperty("features").put("surplus", 1));
        edit("session:{s1}", snapshot -> snapshot.remove("recentEventStats"));
        redis.lpush("feature:item:{list}", "x");
        assertThat(fixture.run("catalog --check --json").findings().stream()
                        .map(found -> found.replaceFirst(" 1 of .* as", "")))
                .containsExactlyInAnyOrder(
                        "other-stamp feature:user:{u1}",
                        "missing-columns feature:user:{u2}",
                        "extra-columns feature:item:{i1}",
                        "no-recent-stats feature:session:{s1}",
                        "not-a-snapshot feature:item:{list}");

        fixture.run("catalog --use", TestCatalogBuilder.asVersion(19).writeIn(fixture.sandbox.folder))
                .succeeded();
        assertThat(fixture.run("catalog --check --json").findings())
                .contains("old-generation generation "
                        + fixture.sandbox.generations().get(0));
    }

    @Test
    void newFeaturesAreFilledInByBackfillAndKeptExactByTheStream() throws Exception {
        for (String name : List.of("ordinary", "awkward")) {
            fixture.run("replay --shift-to-now", SharedTestData.file("cases/" + name + ".events.jsonl"))
                    .succeeded();
        }
        fixture.catchUp().succeeded();
        Path catalog = CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder);

        fixture.run("catalog --use", catalog).succeeded();
        assertThat(fixture.run("catalog --check --json").findings())
                .anyMatch(found -> found.startsWith("missing-columns"));
        fixture.run("backfill").succeeded();

        assertServesTheRecountAt(fixture.sandbox.clock);
        for (String kind : List.of("user", "item", "session")) {
            for (String feature : CustomFeatureFixtures.names()) {
                assertThat(fixture.redis.strings("feature:" + kind + ":*").values())
                        .as("%s.%s", kind, feature)
                        .anyMatch(json ->
                                TestJson.parse(json).at("/features/" + feature).asDouble() > 0);
            }
        }
        fixture.run("catalog --check").succeeded();

        // The stream starts under the built-in catalog, and has to follow the data folder.
        fixture.run("catalog --use built-in").succeeded();
        CommandProcess stream = fixture.start();
        fixture.send("event", fixture.clicks(0, 3));
        stream.await(() -> fixture.clickCount() == 3);
        assertThat(fixture.run("catalog --use", catalog).succeeded().out())
                .contains("The running stream switches by itself");
        fixture.send(
                "event",
                TestMessages.insert(
                        "event",
                        1,
                        "{'eventId':'top','userId':'u','itemId':'i','type':'click','value':'999','time':'" + fixture.now
                                + "'}"));
        stream.await(() -> userFeature("value_max") == 999);
        assertThat(userFeature("event_click_count_3d")).isEqualTo(4);
        fixture.send("event", TestMessages.delete("event", 2, "{'eventId':'top'}"));
        stream.await(() -> userFeature("value_max") == 1);
        fixture.run("retract --yes --type buy,click --from", fixture.now - 5 * 86_400)
                .succeeded();
        stream.await(() -> fixture.clickCount() == 0);
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err())
                .contains("Switching to catalog 19")
                .doesNotContain("Paused");

        fixture.catchUp().succeeded();
        assertServesTheRecountAt(fixture.sandbox.clock);
        fixture.run("catalog --check").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theStreamServesTheOldDefinitionsUntilItsNewStateIsReady(String engine) throws Exception {
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        fixture.run("rebuild").succeeded();
        fixture.sandbox.addHistory(
                "event/dt=2026-09-01/after-rebuild",
                List.of(TestMessages.event("late", "ann", "tent", "click", fixture.now - 60)));
        CommandProcess stream = fixture.start("--engine", engine);
        fixture.send("event", fixture.clicks(0, 1));
        stream.await(() -> fixture.clickCount() == 1 && fixture.isAllCommitted());

        // Only a new state reads this file again, since no generation covers it.
        // The damage therefore holds up nothing but the background work.
        Path oldFile = fixture.sandbox.data.resolve("hive/event/dt=2026-09-01/after-rebuild");
        flipFirstByteOf(oldFile);
        assertThat(fixture.run(
                                "catalog --use",
                                CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder))
                        .succeeded()
                        .out())
                .contains("Until then it serves the old definitions");
        stream.await(() -> fixture.run("status").out().contains("Cannot make the state for catalog 19"));
        assertThat(fixture.run("status --check").foundFaults().out())
                .containsPattern("serves catalog 18 .* until its state for catalog 19");
        fixture.send("event", fixture.clicks(1, 2));
        stream.await(() -> fixture.clickCount() == 2);
        assertThat(userSnapshot().path("catalogVersion").asInt()).isEqualTo(18);

        stream.kill();
        fixture.send("event", fixture.clicks(2, 3));
        CommandProcess restarted = fixture.start("--engine", engine);
        restarted.await(() -> fixture.clickCount() == 3);
        assertThat(userSnapshot().path("catalogVersion").asInt()).isEqualTo(18);

        flipFirstByteOf(oldFile);
        fixture.send("event", fixture.clicks(3, 4));
        restarted.await(() -> fixture.clickCount() == 4
                && fixture.run("catalog --check --json").findings().stream()
                        .allMatch(found -> found.startsWith("old-generation")));
        restarted.await(() -> fixture.run("status --check").status() == 0);
        assertThat(fixture.run("status --json")
                        .json()
                        .at("/servedCatalog/version")
                        .asInt())
                .isEqualTo(19);
        assertThat(fixture.state().resolve("standby")).doesNotExist();
        assertThat(fixture.sandbox.files("_work/stream"))
                .noneMatch(file -> file.toString().matches(".*/(seed|pin)-.*"));
        restarted.signal("TERM");
        assertThat(restarted.finish().succeeded().err())
                .contains("Switching to catalog 19")
                .containsOnlyOnce("Loading generation")
                .contains("In the background: Loading generation")
                .doesNotContain("made again", "Paused");
        assertServesTheRecountAt(fixture.sandbox.clock);
    }

    @Test
    void aRunUntilCaughtUpEndsOnTheCatalogInUseWhateverBatchJobsHaveWritten() throws Exception {
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        fixture.catchUp().succeeded();
        Path catalog = CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder);
        fixture.run("catalog --use", catalog).succeeded();
        fixture.run("backfill").succeeded();
        fixture.run("catalog --use built-in").succeeded();
        fixture.catchUp().succeeded();
        fixture.assertServesItsHistory();

        Path leftByAKill = Files.createDirectories(fixture.state().resolve("standby/rocksdb"));
        fixture.catchUp().succeeded();
        assertThat(leftByAKill).doesNotExist();

        fixture.run("catalog --use", catalog).succeeded();
        Path oldFile = fixture.sandbox.data.resolve("hive/event/dt=2026-09-01/part-0");
        flipFirstByteOf(oldFile);
        fixture.catchUp().failed(1, "Cannot make the state for catalog 19");
        flipFirstByteOf(oldFile);
        fixture.send("event", fixture.clicks(0, 3));
        assertThat(fixture.catchUp().succeeded().err()).contains("in the background", "Switching to catalog 19");
        assertThat(fixture.clickCount()).isEqualTo(3);
        assertServesTheRecountAt(fixture.sandbox.clock);
    }

    /** History is too small for a seed here, so the standby job reads its lines. */
    @Test
    void flinkSwitchesToTheSavepointOfItsStandbyJobAndReadsNoHistoryAgain() throws Exception {
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        fixture.send("event", fixture.clicks(0, 3));
        fixture.catchUpOn("flink").succeeded();
        fixture.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder))
                .succeeded();

        assertThat(fixture.catchUpOn("flink").succeeded().err())
                .contains("in the background", "Switching to catalog 19")
                .doesNotContain("Folding in", "made again", "old dump");
        assertServesTheRecountAt(Instant.now().getEpochSecond());
        assertThat(fixture.state().resolve("standby")).doesNotExist();

        fixture.send("event", fixture.clicks(2, 5));
        assertThat(fixture.catchUpOn("flink").succeeded().err()).doesNotContain("Folding in", "again");
        assertThat(fixture.clickCount()).isEqualTo(5);
        assertServesTheRecountAt(Instant.now().getEpochSecond());
    }

    /** The old state writes nothing to the new tables, so every row there comes from the standby state. */
    @Test
    void flinksStandbyStateWritesEveryHBaseRowAgain() throws Exception {
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        fixture.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder))
                .succeeded();
        fixture.run("rebuild").succeeded();
        fixture.useHBase();
        fixture.send("event", fixture.clicks(0, 3));
        fixture.catchUpOn("flink").succeeded();
        fixture.useHBase();
        fixture.run("catalog --use built-in").succeeded();

        assertThat(fixture.catchUpOn("flink").succeeded().err())
                .contains("In the background: Loading generation")
                .doesNotContain("made again");

        assertThat(fixture.rows("event")).isNotEmpty();
        fixture.assertServesItsHistory();
    }

    /** With so little history, the standby job has read it all before Flink has started every task. */
    @Test
    void flinkSwitchesBackAndForthOnAlmostNoHistory() throws Exception {
        Path catalog = CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder);
        fixture.send("event", fixture.clicks(0, 1));
        CommandProcess stream = fixture.start("--engine", "flink");
        stream.await(() -> fixture.clickCount() == 1);

        for (int version : List.of(19, 18, 19)) {
            fixture.run("catalog --use", version == 19 ? catalog : "built-in").succeeded();
            stream.await(() -> userSnapshot().path("catalogVersion").asInt() == version
                    || stream.errSoFar().contains("Cannot make"));
            assertThat(stream.errSoFar()).doesNotContain("Cannot make", "made again");
        }

        stream.signal("TERM");
        stream.finish().succeeded();
        assertThat(fixture.clickCount()).isEqualTo(1);
    }

    @Test
    void changingTheCatalogNeedsTheBatchLockAndAQueuedJobUsesTheNewCatalog() throws Exception {
        fixture.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        DataFolder data = new DataFolder(FileLocation.of(fixture.sandbox.data.toFile()));

        TestCatalogBuilder next = TestCatalogBuilder.asVersion(19);
        CommandProcess queued;
        try (JobWorkspace batchLock =
                JobWorkspace.open(data, JobWorkspace.JobKind.BATCH, holder -> {}, ProgressListener.SILENT)) {
            fixture.command("catalog", "--use", next.writeIn(fixture.sandbox.folder))
                    .finish()
                    .failed(1, "--wait");
            assertThat(fixture.sandbox.files("catalogs")).isEmpty();
            queued = fixture.command("backfill", "--wait");
            queued.await(() -> queued.errSoFar().contains("Waiting"));
            new FeatureCatalogStore(data)
                    .use(
                            batchLock,
                            ParsedCatalogFile.parse(next.bytes()).stamp(),
                            next.bytes(),
                            CustomFeatureDefinitions.NONE);
        }

        queued.finish().succeeded();
        assertThat(RedisContents.by(fixture.redis).snapshots().values())
                .isNotEmpty()
                .allMatch(json -> json.path("catalogVersion").asInt() == 19);
    }

    private void assertServesTheRecountAt(long clock) {
        Map<String, JsonNode> served = RedisContents.by(fixture.redis).snapshots();
        SnapshotAssertions.assertSame(
                served,
                FeatureRecount.withAddedFeatures(fixture.history("event")).asPublished(served, clock),
                "Redis");
        assertThat(served.values()).allMatch(json -> json.path("catalogVersion").asInt() == 19);
    }

    private double userFeature(String feature) {
        return userSnapshot().at("/features/" + feature).asDouble();
    }

    private JsonNode userSnapshot() {
        return TestJson.parse(fixture.redis.client().get("feature:user:{u}"));
    }

    /** Keeps the file's size and time, so that only its checksum shows the change. */
    private void flipFirstByteOf(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        bytes[0] ^= 1;
        Path copy = Files.write(fixture.sandbox.folder.resolve("flipped"), bytes);
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(file));
        Files.move(copy, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private void edit(String entity, Consumer<ObjectNode> edit) {
        RedisTestBase.editSnapshot(fixture.redis.client(), entity, edit);
    }
}
