package dev.openrec.integration.retention;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.CommandResult;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** The retention settings, in batch jobs and in both engines. */
class RetentionIT extends StreamTestBase {
    private static final long DAY = 86_400;

    @Test
    void batchJobsAgreeOnWhatHasExpired() throws Exception {
        Sandbox sandbox = fixture.sandbox;
        Jedis redis = fixture.redis.client();
        long now = fixture.now;
        sandbox.run("catalog --use", Files.writeString(sandbox.folder.resolve("features.yaml"), """
                entities:
                  shelf: [scene]
                features:
                  - {name: events, entity: shelf, op: count}
                """))
                .succeeded();
        sandbox.importing(
                        String.join(
                                "\n",
                                inSession("old", "click", now - 40 * DAY),
                                inSession("old", "dislike", now - 40 * DAY),
                                inSession("recent", "click", now - 20 * DAY),
                                "junk"),
                        "--max-rejected 50%")
                .succeeded();
        sandbox.run("rebuild").succeeded();
        JsonNode space =
                sandbox.run("history inspect --json --older-than 30d").json().path("space");
        assertThat(space.at("/savings/retention.sessions=30d").asLong())
                .isEqualTo(redis.memoryUsage("feature:session:{old}")
                        + redis.memoryUsage("openrec:compact:session:{old}"));
        assertThat(space.at("/savings/retention.event-sets=90d").asLong()).isZero();
        assertThat(space.at("/savings/history expire --older-than 30d").asLong())
                .isPositive();
        assertThat(space.at("/dataFolder/event history").asLong())
                .isEqualTo(
                        FileUtils.sizeOfDirectory(sandbox.data.resolve("hive").toFile()));

        sandbox.environment.putAll(Map.of(
                "OPENREC_RETENTION_SESSIONS",
                "30d",
                "OPENREC_RETENTION_EVENT_SETS",
                "30d",
                "OPENREC_RETENTION_ENTITIES",
                "shelf=30d",
                "OPENREC_RETENTION_REJECTED",
                "5d"));
        assertThat(sandbox.run("verify --json")
                        .foundFaults()
                        .json()
                        .path("different")
                        .asInt())
                .isEqualTo(3);
        assertThat(sandbox.run("backfill --json").json().path("expired").asInt())
                .isEqualTo(2);
        Set<String> kept = Set.of(
                "feature:session:{recent}",
                "openrec:feature:shelf:{recent}",
                "event:{u}:recent:click",
                "event:{u}:old:dislike");
        assertThat(keysWithRetention()).isEqualTo(kept);
        for (String job : List.of("verify --repair", "backfill", "rebuild --full")) {
            sandbox.run(job).succeeded();
            assertThat(keysWithRetention()).as(job).isEqualTo(kept);
        }
        assertThat(sandbox.files("rejected")).hasSize(1);

        sandbox.clock = now + 10 * DAY + 3600;
        sandbox.run("verify").succeeded();
        sandbox.run("rebuild").succeeded();
        assertThat(keysWithRetention()).containsExactly("event:{u}:old:dislike");
        assertThat(sandbox.files("rejected")).isEmpty();
        sandbox.run("verify").succeeded();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aStreamRemovesWhatExpiresAndALateEventBringsTheWholeSnapshotBack(String engine) throws Exception {
        fixture.sandbox.environment.putAll(Map.of(
                "OPENREC_RETENTION_SESSIONS",
                "1d",
                "OPENREC_RETENTION_EVENT_SETS",
                "1d",
                "OPENREC_RETENTION_DISLIKES",
                "3d"));
        fixture.send(
                "event",
                inSession("idle", "click", fixture.now - 2 * DAY),
                inSession("idle", "dislike", fixture.now - 2 * DAY),
                inSession("ancient", "dislike", fixture.now - 9 * DAY));
        CommandProcess stream = fixture.start("--engine", engine);
        stream.await(() -> fixture.clickCount() == 3);
        fixture.send("event", inSession("soon", "click", Instant.now().getEpochSecond() - DAY + 6));
        stream.await(() -> keysWithRetention().containsAll(List.of("feature:session:{soon}", "event:{u}:soon:click")));

        stream.await(() -> keysWithRetention().equals(Set.of("event:{u}:idle:dislike")));
        fixture.send("event", inSession("idle", "buy", fixture.now));
        stream.await(() -> fixture.eventCount("session:{idle}") == 3);
        stream.await(fixture::isAllCommitted);
        fixture.assertVerifyIsClean();

        fixture.run("history expire --older-than 5d --yes").succeeded();
        assertThat(fixture.clickCount()).isEqualTo(4);
        fixture.send(
                "event", inSession("late", "click", fixture.now - 8 * DAY), inSession("idle", "stay", fixture.now));
        stream.await(() -> fixture.eventCount("session:{idle}") == 4);
        stream.await(fixture::isAllCommitted);
        fixture.assertVerifyIsClean();
        stream.signal("TERM");
        CommandResult ended = stream.finish().succeeded();
        assertThat(ended.out()).contains("1 event from before the cut-off");
        assertThat(ended.err())
                .contains("in the background", "Switching to a state without")
                .doesNotContain("made again");
        assertThat(Files.readString(fixture.sandbox.data.resolve("stream-checkpoint.json")))
                .containsIgnoringWhitespaces("\"newestExpiredEvent\":" + (fixture.now - 8 * DAY));
        assertThat(fixture.clickCount()).isEqualTo(5);
    }

    @Test
    void aBatchJobDoesNotBringBackASnapshotThatTheStreamHasDeletedAfterARetraction() throws Exception {
        fixture.sandbox.environment.putAll(
                Map.of("OPENREC_RETENTION_SESSIONS", "1d", "OPENREC_STREAM_CHECKPOINT_MS", "600000"));
        fixture.send("event", inSession("s", "click", fixture.now));
        CommandProcess stream = fixture.start();
        stream.await(() -> fixture.eventCount("session:{s}") == 1);
        fixture.send("event", TestMessages.delete("event", fixture.now * 1000, "{'eventId':'s-click'}"));
        stream.await(() -> keysWithRetention().isEmpty());

        fixture.run("backfill").succeeded();

        assertThat(keysWithRetention()).isEmpty();
    }

    @Test
    void aYearOfSteadyTrafficTakesNoMoreSpaceFromTheFourthMonthOn() throws Exception {
        Sandbox sandbox = fixture.sandbox;
        sandbox.environment.putAll(Map.of(
                "OPENREC_RETENTION_SESSIONS",
                "30d",
                "OPENREC_RETENTION_EVENT_SETS",
                "60d",
                "OPENREC_RETENTION_DISLIKES",
                "60d",
                "OPENREC_RETENTION_REJECTED",
                "30d"));
        Map<String, LongSummaryStatistics> sizes = new TreeMap<>();
        Random random = new Random(7);
        long start = fixture.now - 366 * DAY;
        for (int day = 15; day <= 365; day += 15) {
            sandbox.clock = start + day * DAY;
            sendTraffic(sandbox.clock - 15 * DAY, 15, random);
            List<Path> rejectedBefore = sandbox.files("rejected");
            if (day > 15) {
                sandbox.run("history expire --older-than 90d --yes").succeeded();
            }
            sandbox.run("stream --until-caught-up").succeeded();
            for (Path file : sandbox.files("rejected")) {
                if (!rejectedBefore.contains(file)) {
                    Files.setLastModifiedTime(file, FileTime.from(Instant.ofEpochSecond(sandbox.clock)));
                }
            }
            if (day > 90) {
                Jedis redis = fixture.redis.client();
                Map.of(
                                "Redis",
                                redis.keys("*").stream()
                                        .mapToLong(key -> redis.memoryUsage(key, 0))
                                        .sum(),
                                "state",
                                FileUtils.sizeOfDirectory(
                                        fixture.state().resolve("rocksdb").toFile()),
                                "data folder",
                                FileUtils.sizeOfDirectory(sandbox.data.toFile()))
                        .forEach((place, bytes) -> sizes.computeIfAbsent(place, absent -> new LongSummaryStatistics())
                                .accept(bytes));
            }
        }

        assertThat(sizes)
                .hasSize(3)
                .allSatisfy((place, bytes) ->
                        assertThat((double) bytes.getMax()).as(sizes.toString()).isLessThan(1.1 * bytes.getMin()));
        assertThat(sandbox.run("verify --json").json().path("extra").asLong()).isZero();
    }

    /** Each day has new sessions, updates of profiles, deletes, dislikes and a bad record. Users come and go. */
    private void sendTraffic(long from, int days, Random random) throws Exception {
        List<String> events = new ArrayList<>();
        List<String> items = new ArrayList<>();
        for (long time = from; time < from + days * DAY; time += DAY / 40) {
            String user = "u" + (time / DAY + random.nextInt(20));
            for (int step = 0; step < 3; step++) {
                ObjectNode data = TestJson.object()
                        .put("eventId", time + "-" + step)
                        .put("userId", user)
                        .put("sessionId", "s" + time)
                        .put("itemId", "i" + random.nextInt(50))
                        .put("scene", "home")
                        .put("time", time)
                        .put("type", random.nextInt(20) == 0 ? "dislike" : "click")
                        .put("value", TestJson.quoted("{'id':'i%s'}").formatted(random.nextInt(50)));
                events.add(TestMessages.envelope("event", "INSERT", time * 1000, data.toString()));
            }
            if (random.nextInt(10) == 0) {
                events.add(TestMessages.delete("event", time * 1000, "{'eventId':'%s-0'}".formatted(time)));
                events.add("not JSON " + time);
                items.add(RedisTestBase.item("i" + random.nextInt(50), time * 1000, "home", 100));
            }
        }
        fixture.kafka.send(fixture.prefix + "event", events);
        fixture.kafka.send(fixture.prefix + "item", items);
    }

    /** Returns an event of the user {@code u}, whose session and scene have this name. */
    private static String inSession(String name, String type, long time) {
        return TestMessages.envelope(
                "event",
                "INSERT",
                time * 1000,
                TestJson.object()
                        .put("eventId", name + "-" + type)
                        .put("userId", "u")
                        .put("itemId", "i")
                        .put("sessionId", name)
                        .put("scene", name)
                        .put("type", type)
                        .put("time", time)
                        .put("value", TestJson.quoted("{'id':'i'}"))
                        .toString());
    }

    private Set<String> keysWithRetention() {
        return Stream.of("feature:session:*", "openrec:feature:*", "event:*")
                .flatMap(pattern -> fixture.redis.client().keys(pattern).stream())
                .collect(Collectors.toSet());
    }
}
