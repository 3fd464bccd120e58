package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestMessages;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the behaviour that all engines must share. Each engine runs as a separate process. */
class EnginesIT extends StreamTestBase {
    /** A few awkward cases lie this far after the others. The test shifts them to end at the present time. */
    private static final long FUTURE_SECONDS = 40 * 86_400;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void streamingTheSharedCasesAndTheShopLogGivesTheSameRedisAsRebuild(String engine) throws Exception {
        fixture.useHBase();
        fixture.run("replay --shift-to-now", fixture.importShopLog()).succeeded();
        fixture.run("replay --shift-to-now", SharedTestData.file("cases/ordinary.events.jsonl"))
                .succeeded();
        fixture.sandbox.clock += FUTURE_SECONDS;
        fixture.sandbox
                .run("replay --shift-to-now", SharedTestData.file("cases/awkward.events.jsonl"))
                .succeeded();
        fixture.sendRandom(1);

        JsonNode summary = fixture.start("--engine", engine, "--until-caught-up", "--json")
                .finish()
                .json();

        assertThat(summary.path("published").asBoolean()).isTrue();
        assertThat(summary.path("records").asLong())
                .isGreaterThan(17_434)
                .isGreaterThanOrEqualTo(fixture.sandbox.lines("hive").size()
                        + fixture.sandbox.lines("rejected").size())
                .isEqualTo(fixture.kafka.committedBy(fixture.group()));
        fixture.assertKeptEveryRecord();
        fixture.assertServesItsHistory();
        fixture.assertVerifyIsClean();
        RedisContents streamed = RedisContents.by(fixture.redis);

        fixture.redis.client().flushAll();
        fixture.run("rebuild --set hbase.enabled=false").succeeded();
        RedisContents rebuilt = RedisContents.by(fixture.redis);
        assertThat(streamed.sets()).isEqualTo(rebuilt.sets());
        assertThat(streamed.profiles()).isEqualTo(rebuilt.profiles());
        // Each snapshot depends on when it was published, so only the keys are compared. Verify has checked the values.
        assertThat(streamed.strings().keySet()).isEqualTo(rebuilt.strings().keySet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void lateEventsCountLikeAnyOtherAndAreReported(String engine) throws Exception {
        fixture.kafka.sendRecords(Stream.of(0, -60, -61, -86_400, 7200, -30)
                .map(seconds -> TestMessages.event("e" + seconds, "u", "i", "click", fixture.now + seconds))
                .map(event ->
                        new ProducerRecord<byte[], byte[]>(fixture.prefix + "event", 0, null, event.getBytes(UTF_8)))
                .toList());

        JsonNode summary = fixture.start(
                        "--engine",
                        engine,
                        "--until-caught-up",
                        "--json",
                        "--set",
                        "event.out-of-order.seconds=60",
                        "--set",
                        "job.parallelism=4")
                .finish()
                .json();

        assertThat(summary.path("lateEvents").asInt()).isEqualTo(2);
        assertThat(fixture.clickCount()).isEqualTo(5);
    }
}
