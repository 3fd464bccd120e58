package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.CustomFeatureFixtures;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/** The embedded Flink job, through what may happen to a stream. */
class FlinkIT extends StreamTestBase {
    @Test
    void aRunningJobFollowsRecordsFilesBatchJobsAndRedis() throws Exception {
        rig.useHBase();
        int port = FreePorts.free();
        rig.sendRandom(1);
        rig.send(
                "event",
                IntStream.range(0, 4200)
                        .mapToObj(
                                n -> TestMessages.event("hot" + n, "u" + n % 7, "hot", "click", rig.now - 1 - n * 500L))
                        .toArray(String[]::new));
        CommandProcess stream = flink("--metrics-port", port);
        awaitAllServed(stream);
        assertThat(rig.redis.client().get("feature:item:{hot}")).contains("exactUntil");

        // Live, so that items leave full scenes, events move, and one event comes due.
        rig.sendRandom(2);
        rig.send("item", IntStream.range(0, 9).mapToObj(n -> item(n, 1)).toArray(String[]::new));
        stream.await(() -> rig.redis.sortedSet("new:{full}").keySet().equals(Set.of("n6", "n7", "n8")));
        rig.send(
                "item",
                TestMessages.delete("item", 2, "{'id':'n8'}"),
                item(7, 2).replace("full", "other"));
        stream.await(() -> rig.redis.sortedSet("new:{full}").keySet().equals(Set.of("n4", "n5", "n6")));
        long due = Instant.now().getEpochSecond() + 3603;
        rig.send("event", TestMessages.event("soon", "u", "i", "click", due));
        stream.await(() -> rig.clickCount() == 1);
        assertThat(Instant.now().getEpochSecond()).isGreaterThanOrEqualTo(due - 3600);
        awaitAllServed(stream);
        assertThat(StreamIT.get(port, "/metrics").body()).contains("openrec_stream_late_events_total");
        assertThat(rig.run("status --check").succeeded().out()).contains("is running (process " + stream.pid());

        // A batch job publishes files that the stream has yet to see. No live record may undo that, or leave a gap.
        stream.signal("STOP");
        rig.sandbox
                .importing(String.join("\n", rig.clicks(0, 5)) + "\n" + item(99, 1), "")
                .succeeded();
        rig.send("item", TestMessages.delete("item", 2, "{'id':'n99'}"));
        rig.run("rebuild").succeeded();
        assertThat(rig.redis.sortedSet("new:{full}")).containsOnlyKeys("n5", "n6", "n99");
        stream.signal("CONT");

        rig.send("event", rig.clicks(5, 6));
        stream.await(() -> {
            assertThat(rig.clickCount()).isGreaterThanOrEqualTo(6);
            return rig.clickCount() == 7;
        });
        awaitAllServed(stream);

        rig.redis.client().flushAll();
        stream.await(() -> stream.errSoFar().contains("Resumed."));
        awaitAllServed(stream);
        assertThat(stream.errSoFar()).contains("Redis has been flushed");

        rig.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(rig.sandbox.folder))
                .succeeded();
        stream.await(() -> stream.errSoFar().contains("kept for another catalog") && isComplete("catalog 19"));
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().out()).contains("with everything published");
        rig.assertVerifyIsClean();
        rig.assertKeptEveryEvent();
    }

    @Test
    void theEnginesTakeOverFromEachOtherInMidTopic() throws Exception {
        rig.useHBase();
        // No checkpoint follows the first, so each is killed with Redis ahead of history.
        String rarely = "stream.checkpoint.ms=600000";
        rig.sendRandom(1);
        rig.send("event", rig.clicks(0, 10));
        rig.catchUp().succeeded();
        rig.run("rebuild").succeeded();
        int clicks = 10;

        for (String engine : List.of("light", "flink", "light", "flink")) {
            CommandProcess stream = rig.start(
                    "--engine",
                    engine,
                    "--set",
                    engine.equals("flink") && clicks == 20 ? "stream.checkpoint.ms=500" : rarely);
            for (int half = 0; half < 2; half++) {
                int before = clicks;
                clicks += 5;
                rig.sendRandom(clicks);
                rig.send("event", rig.clicks(before, clicks));
                stream.await(() -> {
                    assertThat(rig.clickCount()).isGreaterThanOrEqualTo(before);
                    return rig.clickCount() == before + 5;
                });
            }
            if (clicks == 30) {
                stream.await(() -> rig.history("event").contains(rig.clicks(29, 30)[0]));
                assertThat(stream.errSoFar()).contains("Loading generation");
            }
            assertThat(stream.kill().err()).doesNotContain("Waiting up to");
        }

        assertThat(flink("--until-caught-up").finish().succeeded().err()).doesNotContain("Loading generation");
        rig.assertServesItsHistory();
        rig.assertKeptEveryEvent();
        rig.assertVerifyIsClean();
        rig.sendRandom(2);
        rig.catchUp().succeeded();
        rig.assertServesItsHistory();
        rig.assertVerifyIsClean();
    }

    @Test
    void withNoIntervalEveryElementGetsASnapshotAndABatchJobLeavesWhatHistoryLacks() throws Exception {
        rig.send("event", rig.clicks(0, 1));
        rig.catchUp().succeeded();
        int port = FreePorts.free();
        CommandProcess stream = flink(
                "--metrics-port",
                port,
                "--set",
                "snapshot.flush-interval=0",
                "--set",
                "stream.checkpoint.ms=2000000000");
        stream.await(() -> stream.errSoFar().contains("Folding in") && isServing(port));

        // One partition keeps their order: the member is removed, and then added again.
        String[] clicks = rig.clicks(1, 21);
        rig.kafka.sendRecords(Stream.concat(
                        Stream.of(TestMessages.delete("event", rig.now * 1000, "{'eventId':'e0','userId':'u'}")),
                        Stream.of(clicks))
                .map(event -> new ProducerRecord<byte[], byte[]>(rig.prefix + "event", 0, null, event.getBytes(UTF_8)))
                .toList());
        stream.await(() -> StreamIT.get(port, "/metrics").body().contains("openrec_stream_snapshots_total 44.0"));

        assertThat(rig.run("verify --repair --json").json().path("newer").asInt())
                .isEqualTo(3);
        assertThat(rig.clickCount()).isEqualTo(20);
        assertThat(rig.redis.sortedSet("event:{u}:home:click")).isEqualTo(Map.of("i", rig.now - 1.0));
        rig.catchUp().failed(1, "Another stream is running", "process " + stream.pid());
    }

    @Test
    void itRefusesWhatWouldLoseCountsMakesADamagedStateAgainAndGivesUpInTime() throws Exception {
        String foreign = "{\"asOfTime\":1,\"catalogSha256\":\"0\",\"features\":{\"event_count\":9}}";
        rig.redis.client().set("feature:user:{u}", foreign);
        rig.send("event", rig.clicks(0, 2));
        flink().finish().failed(1, "snapshots from another job", "--overwrite-snapshots");
        assertThat(rig.redis.strings("*")).isEqualTo(Map.of("feature:user:{u}", foreign));
        flink("--until-caught-up", "--overwrite-snapshots").finish().succeeded();

        try (Stream<Path> files = Files.walk(rig.state().resolve("flink"))) {
            Files.writeString(
                    files.filter(file -> file.endsWith("_metadata")).findFirst().orElseThrow(), "torn");
        }
        rig.send("event", rig.clicks(2, 3));
        assertThat(flink("--until-caught-up").finish().succeeded().err()).contains("It is made again from history");

        assertThat(rig.history("event")).containsExactlyInAnyOrder(rig.clicks(0, 3));
        rig.assertServesItsHistory();

        rig.redis.client().set("openrec:new:{full}", "no index");
        rig.send("item", item(1, 1));
        assertThat(flink("--until-caught-up", "--set", "stream.patience.seconds=1", "--set", "stream.checkpoint.ms=50")
                        .finish()
                        .failed(1, "WRONGTYPE", "Gave up after 1 s")
                        .err())
                .doesNotContain("Resumed");
    }

    private CommandProcess flink(Object... options) throws Exception {
        return rig.start(Stream.concat(Stream.of("--engine", "flink"), Stream.of(options))
                .toArray());
    }

    private static String item(int number, long occurredAt) {
        return TestMessages.insert(
                "item", occurredAt, "{'id':'n%s','scene':'full','pubTime':'%s'}".formatted(number, number / 2));
    }

    private static boolean isServing(int port) throws Exception {
        return StreamIT.get(port, "/health").body().contains("running");
    }

    private boolean isComplete(String settings) {
        String receipt = String.valueOf(rig.redis.client().get("openrec:stream"));
        return receipt.contains("\"complete\":true") && receipt.contains(settings);
    }

    private void awaitAllServed(CommandProcess stream) throws Exception {
        stream.await(() -> isComplete("") && rig.isAllCommitted());
        rig.assertServesItsHistory();
    }
}
