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

/** Runs the embedded Flink job through imports, batch jobs, crashes and outages. */
class FlinkIT extends StreamTestBase {
    @Test
    void aRunningJobFollowsRecordsFilesBatchJobsAndRedis() throws Exception {
        fixture.useHBase();
        int port = FreePorts.free();
        fixture.sendRandom(1);
        fixture.send(
                "event",
                IntStream.range(0, 4200)
                        .mapToObj(n ->
                                TestMessages.event("hot" + n, "u" + n % 7, "hot", "click", fixture.now - 1 - n * 500L))
                        .toArray(String[]::new));
        CommandProcess stream = flink("--metrics-port", port);
        awaitAllServed(stream);
        assertThat(fixture.redis.client().get("feature:item:{hot}")).contains("exactUntil");

        // While the job runs, items leave full scenes, events move, and one future event begins to count.
        fixture.sendRandom(2);
        fixture.send("item", IntStream.range(0, 9).mapToObj(n -> item(n, 1)).toArray(String[]::new));
        stream.await(() -> fixture.redis.sortedSet("new:{full}").keySet().equals(Set.of("n6", "n7", "n8")));
        fixture.send(
                "item",
                TestMessages.delete("item", 2, "{'id':'n8'}"),
                item(7, 2).replace("full", "other"));
        stream.await(() -> fixture.redis.sortedSet("new:{full}").keySet().equals(Set.of("n4", "n5", "n6")));
        long due = Instant.now().getEpochSecond() + 3603;
        fixture.send("event", TestMessages.event("soon", "u", "i", "click", due));
        stream.await(() -> fixture.clickCount() == 1);
        assertThat(Instant.now().getEpochSecond()).isGreaterThanOrEqualTo(due - 3600);
        awaitAllServed(stream);
        assertThat(StreamIT.get(port, "/metrics").body()).contains("openrec_stream_late_events_total");
        assertThat(fixture.run("status --check").succeeded().out()).contains("is running (process " + stream.pid());

        // A batch job publishes files that the stream has not yet read. Later records must not undo those values or
        // leave a gap.
        stream.signal("STOP");
        fixture.sandbox
                .importing(String.join("\n", fixture.clicks(0, 5)) + "\n" + item(99, 1), "")
                .succeeded();
        fixture.send("item", TestMessages.delete("item", 2, "{'id':'n99'}"));
        fixture.run("rebuild").succeeded();
        assertThat(fixture.redis.sortedSet("new:{full}")).containsOnlyKeys("n5", "n6", "n99");
        stream.signal("CONT");

        fixture.send("event", fixture.clicks(5, 6));
        stream.await(() -> {
            assertThat(fixture.clickCount()).isGreaterThanOrEqualTo(6);
            return fixture.clickCount() == 7;
        });
        awaitAllServed(stream);

        fixture.redis.client().flushAll();
        stream.await(() -> stream.errSoFar().contains("Resumed."));
        awaitAllServed(stream);
        assertThat(stream.errSoFar()).contains("Redis has been flushed");

        fixture.run("catalog --use", CustomFeatureFixtures.asVersion(19).writeIn(fixture.sandbox.folder))
                .succeeded();
        stream.await(() -> stream.errSoFar().contains("Switching to catalog 19") && isComplete("catalog 19"));
        stream.await(() -> stream.errSoFar().contains("HBase has the rows of all of history"));
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().out()).contains("with everything published");
        fixture.assertVerifyIsClean();
        fixture.assertKeptEveryRecord();
    }

    @Test
    void theEnginesTakeOverFromEachOtherInMidTopic() throws Exception {
        fixture.useHBase();
        // With this interval only the first checkpoint happens, so an engine is killed with Redis ahead of history.
        String rareCheckpoints = "stream.checkpoint.ms=600000";
        fixture.sendRandom(1);
        fixture.send("event", fixture.clicks(0, 10));
        fixture.catchUp().succeeded();
        fixture.run("rebuild").succeeded();
        int clicks = 10;

        for (String engine : List.of("light", "flink", "light", "flink")) {
            CommandProcess stream = fixture.start(
                    "--engine",
                    engine,
                    "--set",
                    engine.equals("flink") && clicks == 20 ? "stream.checkpoint.ms=500" : rareCheckpoints);
            for (int half = 0; half < 2; half++) {
                int before = clicks;
                clicks += 5;
                fixture.sendRandom(clicks);
                fixture.send("event", fixture.clicks(before, clicks));
                stream.await(() -> {
                    assertThat(fixture.clickCount()).isGreaterThanOrEqualTo(before);
                    return fixture.clickCount() == before + 5;
                });
            }
            if (clicks == 30) {
                stream.await(() -> fixture.history("event").contains(fixture.clicks(29, 30)[0]));
                assertThat(stream.errSoFar()).contains("Loading generation");
            }
            assertThat(stream.kill().err()).doesNotContain("Waiting up to");
        }

        assertThat(flink("--until-caught-up").finish().succeeded().err()).doesNotContain("Loading generation");
        fixture.assertServesItsHistory();
        fixture.assertKeptEveryRecord();
        fixture.assertVerifyIsClean();
        fixture.sendRandom(2);
        fixture.catchUp().succeeded();
        fixture.assertServesItsHistory();
        fixture.assertVerifyIsClean();
    }

    @Test
    void withoutAFlushIntervalEveryChangeIsWrittenAndABatchJobKeepsNewerValues() throws Exception {
        fixture.send("event", fixture.clicks(0, 1));
        fixture.catchUp().succeeded();
        int port = FreePorts.free();
        CommandProcess stream = flink(
                "--metrics-port",
                port,
                "--set",
                "snapshot.flush-interval=0",
                "--set",
                "stream.checkpoint.ms=2000000000");
        stream.await(() -> stream.errSoFar().contains("Folding in") && isServing(port));

        // One partition keeps the records in order, so the set member is removed and then added again.
        String[] clicks = fixture.clicks(1, 21);
        fixture.kafka.sendRecords(Stream.concat(
                        Stream.of(TestMessages.delete("event", fixture.now * 1000, "{'eventId':'e0','userId':'u'}")),
                        Stream.of(clicks))
                .map(event ->
                        new ProducerRecord<byte[], byte[]>(fixture.prefix + "event", 0, null, event.getBytes(UTF_8)))
                .toList());
        stream.await(() -> StreamIT.get(port, "/metrics").body().contains("openrec_stream_snapshots_total 44.0"));

        assertThat(fixture.run("verify --repair --json").json().path("newer").asInt())
                .isEqualTo(3);
        assertThat(fixture.clickCount()).isEqualTo(20);
        assertThat(fixture.redis.sortedSet("event:{u}:home:click")).isEqualTo(Map.of("i", fixture.now - 1.0));
        fixture.catchUp().failed(1, "Another stream is running", "process " + stream.pid());
    }

    @Test
    void theJobRefusesForeignSnapshotsRebuildsADamagedStateAndGivesUpInTime() throws Exception {
        String foreign = "{\"asOfTime\":1,\"catalogSha256\":\"0\",\"features\":{\"event_count\":9}}";
        fixture.redis.client().set("feature:user:{u}", foreign);
        fixture.send("event", fixture.clicks(0, 2));
        flink().finish().failed(1, "snapshots from another job", "--overwrite-snapshots");
        assertThat(fixture.redis.strings("*")).isEqualTo(Map.of("feature:user:{u}", foreign));
        flink("--until-caught-up", "--overwrite-snapshots").finish().succeeded();

        try (Stream<Path> files = Files.walk(fixture.state().resolve("flink"))) {
            Files.writeString(
                    files.filter(file -> file.endsWith("_metadata")).findFirst().orElseThrow(), "torn");
        }
        fixture.send("event", fixture.clicks(2, 3));
        assertThat(flink("--until-caught-up").finish().succeeded().err()).contains("It is made again from history");

        assertThat(fixture.history("event")).containsExactlyInAnyOrder(fixture.clicks(0, 3));
        fixture.assertServesItsHistory();

        fixture.redis.client().set("openrec:new:{full}", "no index");
        fixture.send("item", item(1, 1));
        assertThat(flink("--until-caught-up", "--set", "stream.patience.seconds=1", "--set", "stream.checkpoint.ms=50")
                        .finish()
                        .failed(1, "WRONGTYPE", "Gave up after 1 s")
                        .err())
                .doesNotContain("Resumed");
    }

    private CommandProcess flink(Object... options) throws Exception {
        return fixture.start(Stream.concat(Stream.of("--engine", "flink"), Stream.of(options))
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
        String commitMarker = String.valueOf(fixture.redis.client().get("openrec:stream"));
        return commitMarker.contains("\"complete\":true") && commitMarker.contains(settings);
    }

    private void awaitAllServed(CommandProcess stream) throws Exception {
        stream.await(() -> isComplete("") && fixture.isAllCommitted());
        fixture.assertServesItsHistory();
    }
}
