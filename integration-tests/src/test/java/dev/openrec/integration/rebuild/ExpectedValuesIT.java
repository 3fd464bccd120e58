package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.ParityFixture;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.ServingRecount;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the results of a rebuild with known answers. */
class ExpectedValuesIT {
    private Sandbox sandbox;

    @BeforeEach
    void sandbox(@TempDir Path folder) {
        sandbox = new Sandbox(folder);
    }

    @Test
    void theParityFixtureGivesItsExpectedValues() throws IOException {
        ParityFixture fixture = ParityFixture.load();
        sandbox.addHistory("event/dt=1970-01-01/part-0", fixture.messages());

        sandbox.run("rebuild --from-history --as-of", fixture.asOfTime()).succeeded();

        fixture.assertMatchedBy(sandbox.run("export --generation latest").snapshots());
    }

    @ParameterizedTest
    @ValueSource(strings = {"ordinary", "awkward"})
    void theSharedCasesGiveTheirExpectedValues(String name) throws IOException {
        // Some events lie weeks after the as-of time, and an import rejects events from the future.
        sandbox.clock = Sandbox.NOW + 365 * 86_400;
        sandbox.run("import", SharedTestData.file("cases/" + name + ".events.jsonl"))
                .succeeded();

        sandbox.run("rebuild --from-history --as-of 1790000000").succeeded();

        SnapshotAssertions.assertCovers(
                sandbox.run("export --generation latest").snapshots(),
                SnapshotAssertions.byEntity(SharedTestData.lines("cases/" + name + ".expected.jsonl")),
                name);
    }

    @Test
    void movieLensGivesItsKnownCountsAndMean() throws Exception {
        RedisServer redis = RedisServer.empty();
        sandbox.run(
                        "import --columns user=userId,item=movieId,value=rating,time=timestamp --type rate",
                        SharedTestData.file("data/ml-latest-small/ratings.csv"))
                .succeeded();

        assertThat(sandbox.run("rebuild --from-history --redis", redis.url())
                        .succeeded()
                        .out())
                .contains("610 users, 9,724 items", "All events are older than the windows");

        Map.of("user", 610, "item", 9_724).forEach((kind, count) -> {
            Collection<String> snapshots =
                    redis.strings("feature:" + kind + ":*").values();
            assertThat(snapshots).hasSize(count);
            assertThat(snapshots.stream()
                            .mapToLong(json -> TestJson.parse(json)
                                    .at("/features/event_count")
                                    .asLong())
                            .sum())
                    .isEqualTo(100_836);
        });
        JsonNode features =
                sandbox.run("show user 1 --json --redis", redis.url()).json().path("features");
        assertThat(features.path("event_count").asDouble()).isEqualTo(232);
        assertThat(features.path("event_value_mean").asDouble()).isEqualTo(4.366379310344827);
    }

    @Test
    void redisMatchesTheRecountForAnyOrderRepetitionAndSplit() throws Exception {
        Map<String, List<String>> messages =
                Map.of("event", new ArrayList<>(), "user", new ArrayList<>(), "item", new ArrayList<>());
        for (int seed = 0; seed < 60; seed++) {
            RandomMessages random = new RandomMessages(seed, Sandbox.NOW, "seed" + seed + "-");
            messages.get("event").addAll(random.events(10 + 3 * seed));
            messages.get("user").addAll(random.profiles("user", 20));
            messages.get("item").addAll(random.profiles("item", 40));
        }
        Set<Map<String, String>> results = new HashSet<>();

        for (int arrangement = 1; arrangement <= 3; arrangement++) {
            RedisServer redis = RedisServer.empty();
            Sandbox target = new Sandbox(sandbox.folder.resolve("round" + arrangement));
            for (Map.Entry<String, List<String>> table : messages.entrySet()) {
                splitIntoRandomFiles(
                        target,
                        table.getKey(),
                        new RandomMessages(arrangement, 0, "").shuffledWithRepeats(table.getValue()),
                        arrangement);
            }

            JsonNode counts = target.run(
                            "rebuild --json --set redis.new.max-items=3 --master local[" + arrangement + "] --redis",
                            redis.url())
                    .json()
                    .path("counts");

            Map<String, String> snapshots = redis.strings("feature:*");
            results.add(snapshots);
            SnapshotAssertions.assertSame(
                    SnapshotAssertions.byEntity(List.copyOf(snapshots.values())),
                    new FeatureRecount(messages.get("event")).atClock(Sandbox.NOW),
                    "round " + arrangement);
            assertThat(redis.sortedSets("event:*")).isEqualTo(ServingRecount.eventSets(messages.get("event")));
            assertThat(redis.sortedSets("new:*")).isEqualTo(ServingRecount.newSets(messages.get("item"), 3));
            for (String type : List.of("user", "item")) {
                Map<String, String> stored = new HashMap<>(redis.strings(type + ":*"));
                stored.putAll(redis.strings("mutation:" + type + ":*"));
                assertThat(stored).isEqualTo(ServingRecount.profiles(type, messages.get(type)));
            }
            long accountedFor = Stream.of(
                            "/junk/not-json",
                            "/junk/bad-time",
                            "/junk/missing-field",
                            "/junk/too-large",
                            "/junk/not-utf8",
                            "/repeats",
                            "/superseded",
                            "/deleted",
                            "/events",
                            "/users",
                            "/items")
                    .mapToLong(count -> counts.at(count).asLong())
                    .sum();
            assertThat(accountedFor)
                    .isEqualTo(target.lines("hive").size())
                    .isEqualTo(counts.path("lines").asLong());
        }
        assertThat(results).hasSize(1);
    }

    private static void splitIntoRandomFiles(Sandbox target, String table, List<String> lines, int seed)
            throws IOException {
        Random random = new Random(seed);
        for (int start = 0, end; start < lines.size(); start = end) {
            end = Math.min(lines.size(), start + 1 + random.nextInt(seed == 1 ? 100_000 : 500));
            target.addHistory(
                    table + "/dt=2026-01-0" + (1 + random.nextInt(9)) + "/part-" + start, lines.subList(start, end));
        }
    }
}
