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

/** What every engine must do alike, each as a process of its own. */
class EnginesIT extends StreamTestBase {
    /** The awkward cases have a few events this far after all others, which are the ones to end at now. */
    private static final long FUTURE_SECONDS = 40 * 86_400;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theCasesAndTheShopsLogLeaveTheRedisThatRebuildDoes(String engine) throws Exception {
        rig.useHBase();
        rig.run("replay --shift-to-now", rig.importShopLog()).succeeded();
        rig.run("replay --shift-to-now", SharedTestData.file("cases/ordinary.events.jsonl"))
                .succeeded();
        rig.sandbox.clock += FUTURE_SECONDS;
        rig.sandbox
                .run("replay --shift-to-now", SharedTestData.file("cases/awkward.events.jsonl"))
                .succeeded();
        rig.sendRandom(1);

        JsonNode summary = rig.start("--engine", engine, "--until-caught-up", "--json")
                .finish()
                .json();

        assertThat(summary.path("published").asBoolean()).isTrue();
        assertThat(summary.path("records").asLong())
                .isGreaterThan(17_434)
                .isEqualTo(rig.sandbox.lines("hive").size()
                        + rig.sandbox.lines("rejected").size())
                .isEqualTo(rig.kafka.committedBy(rig.group()));
        rig.assertKeptEveryEvent();
        rig.assertServesItsHistory();
        rig.assertVerifyIsClean();
        RedisContents streamed = RedisContents.by(rig.redis);

        rig.redis.client().flushAll();
        rig.run("rebuild --set hbase.enabled=false").succeeded();
        RedisContents rebuilt = RedisContents.by(rig.redis);
        assertThat(streamed.sets()).isEqualTo(rebuilt.sets());
        assertThat(streamed.profiles()).isEqualTo(rebuilt.profiles());
        // Snapshots are of the moment that they were published; verify has compared each at its own.
        assertThat(streamed.strings().keySet()).isEqualTo(rebuilt.strings().keySet());
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void lateEventsCountLikeAnyOtherAndAreTold(String engine) throws Exception {
        rig.kafka.sendRecords(Stream.of(0, -60, -61, -86_400, 7200, -30)
                .map(seconds -> TestMessages.event("e" + seconds, "u", "i", "click", rig.now + seconds))
                .map(event -> new ProducerRecord<byte[], byte[]>(rig.prefix + "event", 0, null, event.getBytes(UTF_8)))
                .toList());

        JsonNode summary = rig.start(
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
        assertThat(rig.clickCount()).isEqualTo(5);
    }
}
