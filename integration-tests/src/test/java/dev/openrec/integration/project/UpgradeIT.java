package dev.openrec.integration.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks that this version continues from everything that release 0.1.0 left behind. The sample is never rewritten; a
 * later release adds its own.
 *
 * <p>The sample has a data folder with both engines' states, a dump of Redis, the imported {@code log.csv}, and in
 * {@code kafka.tsv} each record's topic, timestamp and value. Release 0.1.0 made it at {@code /srv/openrec} with
 * import, stream, retract, history compact, rebuild, recall build, backfill --from, and stream on each engine. The
 * records include bare ones, invalid ones, and times in other units.
 */
class UpgradeIT extends StreamTestBase {
    private static final long NEWEST_EVENT = 1_796_000_000;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aStreamAndTheBatchJobsContinueFromTheReleasesData(String engine) throws Exception {
        try (RedisServer redis = restoreSample()) {
            assertThat(fixture.run("status --json")
                            .json()
                            .at("/rejected/not-json")
                            .asInt())
                    .isOne();
            assertThat(fixture.run("export --format csv --to -").succeeded().out())
                    .contains("s6");
            fixture.sendInOrder(TestMessages.event("new", "u", "i", "click", NEWEST_EVENT));
            fixture.send("user", TestMessages.insert("user", NEWEST_EVENT * 1000 + 1, "{'id':'micros','name':'new'}"));

            fixture.catchUpOn(engine).succeeded();

            assertThat(eventCount(redis, "u")).isEqualTo(17);
            assertThat(eventCount(redis, "bot")).isZero();
            assertThat(redis.client().get("user:{micros}")).contains("new");
            assertThat(redis.sortedSet("new:{home}")).containsOnlyKeys("p0", "bare", "p1");
            assertThat(fixture.sandbox.lines("rejected")).hasSize(1);
            RedisContents.by(redis)
                    .assertIsRecountOf(fixture::history, Instant.now().getEpochSecond(), 3, "Redis");
            fixture.assertVerifyIsClean();

            assertThat(fixture.run("rebuild").succeeded().out()).contains("77 events");
            RedisContents.by(redis)
                    .assertIsRecountOf(fixture::history, Instant.now().getEpochSecond(), 3, "Redis");
            fixture.assertVerifyIsClean();
            assertThat(redis.keys("item-cf-i2i:*")).hasSize(6);
        }
    }

    @Test
    void theReleasesGenerationIsReadUntilTheFirstRebuildReplacesIt() throws Exception {
        restoreSample().close();
        fixture.sandbox.environment.remove("OPENREC_REDIS");
        JsonNode shown = fixture.run("show user s0 --json").json();
        assertThat(fixture.run("export").snapshots()).containsEntry("user:s0", shown);
        String explained = fixture.run("explain user s0").succeeded().out();

        assertThat(fixture.run("rebuild --set generations.keep=1").succeeded().out())
                .contains("all of history", "another version of openrec");

        assertThat(fixture.sandbox.files("features"))
                .noneMatch(file -> file.toString().endsWith(".parquet"));
        assertThat(fixture.run("show user s0 --json").json().at("/features/event_count"))
                .isEqualTo(shown.at("/features/event_count"));
        assertThat(fixture.run("explain user s0").out()).isEqualTo(explained);
    }

    @Test
    void theLossOfAFileBehindTheReleasesGenerationIsDetected() throws Exception {
        try (RedisServer redis = restoreSample()) {
            FileUtils.deleteDirectory(
                    fixture.sandbox.data.resolve("hive/event/dt=2026-11-28").toFile());

            fixture.run("rebuild").failed(1, "dt=2026-11-28/part-import-", "is gone");
            assertThat(eventCount(redis, "s0")).isEqualTo(9);
        }
    }

    /** Unpacks the sample, and changes only the data folder's path and the topics' names and ids. */
    private RedisServer restoreSample() throws Exception {
        Path sample = fixture.sandbox.folder;
        CommandProcess.run(
                        sample,
                        "tar",
                        "-xzf",
                        Path.of("src/test/samples/release-0.1.0.tar.gz").toAbsolutePath())
                .succeeded();
        Path data = Files.move(sample.resolve("data"), fixture.sandbox.data).toRealPath();
        UnaryOperator<String> relocate = text -> text.replace("/srv/openrec/data", data.toString());
        Path manifest = data.resolve("features")
                .resolve(fixture.sandbox.generations().get(0))
                .resolve("manifest.json");
        Files.writeString(manifest, relocate.apply(Files.readString(manifest)));

        Path checkpoint = data.resolve("stream-checkpoint.json");
        JsonNode stored = TestJson.parse(Files.readString(checkpoint));
        for (JsonNode offset : stored.path("positions")) {
            String topic = offset.at("/partition/topic").asText().replace("t1.", fixture.prefix);
            ((ObjectNode) offset.path("partition")).put("topic", topic);
            ((ObjectNode) offset)
                    .put(
                            "topicId",
                            fixture.kafka
                                    .admin()
                                    .describeTopics(List.of(topic))
                                    .allTopicNames()
                                    .get()
                                    .get(topic)
                                    .topicId()
                                    .toString());
            // The records keep their timestamps, which are older than the broker's retention.
            fixture.kafka.configure(topic, "retention.ms", "-1");
        }
        Files.writeString(checkpoint, stored.toString());
        fixture.kafka.sendRecords(Files.readAllLines(sample.resolve("kafka.tsv")).stream()
                .map(line -> line.split("\t", 3))
                .map(cells -> new ProducerRecord<byte[], byte[]>(
                        fixture.prefix + cells[0], 0, Long.valueOf(cells[1]), null, cells[2].getBytes(UTF_8)))
                .toList());

        RedisServer redis = new RedisServer("dir " + sample.toAbsolutePath());
        redis.client().set("openrec:origin", relocate.apply(redis.client().get("openrec:origin")));
        fixture.sandbox.environment.put("OPENREC_REDIS", redis.url());
        fixture.sandbox.environment.remove("OPENREC_STREAM_STATE");
        return redis;
    }

    private static long eventCount(RedisServer redis, String user) {
        return TestJson.parse(redis.client().get("feature:user:{" + user + "}"))
                .at("/features/event_count")
                .asLong();
    }
}
