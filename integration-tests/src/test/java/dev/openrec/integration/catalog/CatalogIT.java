package dev.openrec.integration.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.catalog.ParsedCatalogFile;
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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** A catalog against what was made with it, and a new feature's way into Redis. */
class CatalogIT extends StreamTestBase {
    @Test
    void snapshotsCarryTheFilesHashAndEachKindOfDriftInThemIsNamed() throws Exception {
        Jedis redis = rig.redis.client();
        rig.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        rig.run("catalog --check").failed(1, "holds no snapshot");
        rig.run("catalog --use", TestCatalogBuilder.original()).succeeded();
        rig.run("rebuild").succeeded();

        assertThat(rig.run("catalog --check").succeeded().out()).contains("clean    redis", "clean    data");
        String hash =
                HexFormat.of().formatHex(Digests.sha256().digest(Files.readAllBytes(TestCatalogBuilder.original())));
        assertThat(RedisContents.by(rig.redis).snapshots().values())
                .isNotEmpty()
                .allMatch(json -> json.path("catalogSha256").asText().equals(hash));

        edit("user:{u1}", snapshot -> snapshot.put("catalogSha256", "0123"));
        edit(
                "user:{u2}",
                snapshot -> snapshot.withObjectProperty("stringFeatures").remove("preferred_categories"));
        edit("item:{i1}", snapshot -> snapshot.withObjectProperty("features").put("surplus", 1));
        edit("session:{s1}", snapshot -> snapshot.remove("recentEventStats"));
        redis.lpush("feature:item:{list}", "x");
        assertThat(rig.run("catalog --check --json").findings().stream()
                        .map(found -> found.replaceFirst(" 1 of .* as", "")))
                .containsExactlyInAnyOrder(
                        "other-stamp feature:user:{u1}",
                        "missing-columns feature:user:{u2}",
                        "extra-columns feature:item:{i1}",
                        "no-recent-stats feature:session:{s1}",
                        "not-a-snapshot feature:item:{list}");

        rig.run("catalog --use", TestCatalogBuilder.asVersion(19).writeIn(rig.sandbox.folder))
                .succeeded();
        assertThat(rig.run("catalog --check --json").findings())
                .contains(
                        "old-generation generation " + rig.sandbox.generations().get(0));
    }

    @Test
    void newFeaturesAreFilledInByBackfillAndKeptExactByTheStream() throws Exception {
        for (String name : List.of("ordinary", "awkward")) {
            rig.run("replay --shift-to-now", SharedTestData.file("cases/" + name + ".events.jsonl"))
                    .succeeded();
        }
        rig.catchUp().succeeded();
        Path catalog = CustomFeatureFixtures.asVersion(19).writeIn(rig.sandbox.folder);

        rig.run("catalog --use", catalog).succeeded();
        assertThat(rig.run("catalog --check --json").findings()).anyMatch(found -> found.startsWith("missing-columns"));
        rig.run("backfill").succeeded();

        assertServesTheRecountAt(rig.sandbox.clock);
        for (String kind : List.of("user", "item", "session")) {
            for (String feature : CustomFeatureFixtures.names()) {
                assertThat(rig.redis.strings("feature:" + kind + ":*").values())
                        .as("%s.%s", kind, feature)
                        .anyMatch(json ->
                                TestJson.parse(json).at("/features/" + feature).asDouble() > 0);
            }
        }
        rig.run("catalog --check").succeeded();

        // The stream starts under the built-in catalog, and has to follow the data folder.
        rig.run("catalog --use built-in").succeeded();
        CommandProcess stream = rig.start();
        rig.send("event", rig.clicks(0, 3));
        stream.await(() -> rig.clickCount() == 3);
        assertThat(rig.run("catalog --use", catalog).succeeded().out())
                .contains("The running stream switches by itself");
        rig.send(
                "event",
                TestMessages.insert(
                        "event",
                        1,
                        "{'eventId':'top','userId':'u','itemId':'i','type':'click','value':'999','time':'" + rig.now
                                + "'}"));
        stream.await(() -> ofUser("value_max") == 999);
        assertThat(ofUser("event_click_count_3d")).isEqualTo(4);
        rig.send("event", TestMessages.delete("event", 2, "{'eventId':'top'}"));
        stream.await(() -> ofUser("value_max") == 1);
        rig.run("retract --yes --type buy,click --from", rig.now - 5 * 86_400).succeeded();
        stream.await(() -> rig.clickCount() == 0);
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err())
                .contains("Switching to catalog 19")
                .doesNotContain("Paused");

        rig.catchUp().succeeded();
        assertServesTheRecountAt(rig.sandbox.clock);
        rig.run("catalog --check").succeeded();
    }

    @Test
    void useTakesItsTurnAmongBatchJobsAndOneThatQueuedFollowsIt() throws Exception {
        rig.sandbox.addRandomHistory(1, "dt=2026-09-01/part-0");
        DataFolder data = new DataFolder(FileLocation.of(rig.sandbox.data.toFile()));

        TestCatalogBuilder next = TestCatalogBuilder.asVersion(19);
        CommandProcess queued;
        try (JobWorkspace turn =
                JobWorkspace.open(data, JobWorkspace.JobKind.BATCH, holder -> {}, ProgressListener.SILENT)) {
            rig.command("catalog", "--use", next.writeIn(rig.sandbox.folder))
                    .finish()
                    .failed(1, "--wait");
            assertThat(rig.sandbox.files("catalogs")).isEmpty();
            queued = rig.command("backfill", "--wait");
            queued.await(() -> queued.errSoFar().contains("Waiting"));
            new FeatureCatalogStore(data)
                    .use(turn, ParsedCatalogFile.parse(next.bytes()).stamp(), next.bytes());
        }

        queued.finish().succeeded();
        assertThat(RedisContents.by(rig.redis).snapshots().values())
                .isNotEmpty()
                .allMatch(json -> json.path("catalogVersion").asInt() == 19);
    }

    private void assertServesTheRecountAt(long clock) {
        Map<String, JsonNode> served = RedisContents.by(rig.redis).snapshots();
        SnapshotAssertions.assertSame(
                served, FeatureRecount.withAddedFeatures(rig.history("event")).asPublished(served, clock), "Redis");
        assertThat(served.values()).allMatch(json -> json.path("catalogVersion").asInt() == 19);
    }

    private double ofUser(String feature) {
        return TestJson.parse(rig.redis.client().get("feature:user:{u}"))
                .at("/features/" + feature)
                .asDouble();
    }

    private void edit(String entity, Consumer<ObjectNode> edit) {
        RedisTestBase.editSnapshot(rig.redis.client(), entity, edit);
    }
}
