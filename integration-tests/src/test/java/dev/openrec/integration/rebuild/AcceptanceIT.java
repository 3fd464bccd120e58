package dev.openrec.integration.rebuild;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.ParityFixture;
import dev.openrec.testkit.SnapshotAssertions;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Repeats the three checks that OpenRec's distribution makes of data-processor, on HDFS and with the default intervals.
 */
class AcceptanceIT extends StreamTestBase {
    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void featureParityDeleteAndFreshness(String engine) throws Exception {
        ParityFixture parity = ParityFixture.load();
        fixture.useHdfs();
        fixture.sandbox.environment.remove("OPENREC_STREAM_CHECKPOINT_MS");
        String today = "/dt=" + LocalDate.ofInstant(Instant.ofEpochSecond(fixture.now), ZoneOffset.UTC);
        String item = TestMessages.insert(
                "item", fixture.now * 1000, "{'id':'pushed','scene':'home','pubTime':'" + fixture.now + "'}");
        String event = TestMessages.event("pushed", "pushed", "pushed", "click", fixture.now);
        CommandProcess stream = fixture.start("--engine", engine);
        fixture.send("user", TestMessages.insert("user", fixture.now * 1000, "{'id':'pushed'}"));
        stream.await(() -> fixture.redis.client().exists("user:{pushed}"));

        ParityFixture live = parity.shiftedTo(Instant.now().getEpochSecond() + 300);
        fixture.kafka.send(fixture.prefix + "event", live.messages());
        stream.await(() ->
                fixture.redis.client().exists("feature:user:{u1}", "feature:item:{i1}", "feature:item:{i2}") == 3);
        Map<String, JsonNode> readOnce = SnapshotAssertions.byEntity(
                fixture.redis.client().mget("feature:user:{u1}", "feature:item:{i1}", "feature:item:{i2}"));
        live.withItemAsOf("i1", readOnce.get("item:i1").path("asOfTime").asLong())
                .assertMatchedBy(readOnce);
        readOnce.values().forEach(AcceptanceIT::assertBucketsGiveTheWindows);

        fixture.send("item", item);
        fixture.send("event", event);
        stream.await(() -> fixture.redis.sortedSet("new:{home}").containsKey("pushed"));
        long deletedAt = System.currentTimeMillis();
        fixture.send("user", TestMessages.delete("user", deletedAt, "{'id':'pushed','age':0}"));
        fixture.send("item", TestMessages.delete("item", deletedAt, "{'id':'pushed','weight':0,'status':0}"));
        stream.await(() -> fixture.redis.client().exists("user:{pushed}", "item:{pushed}", "new:{home}") == 0);

        String deletedOn = "/dt=" + LocalDate.ofInstant(Instant.ofEpochMilli(deletedAt), ZoneOffset.UTC);
        for (String type : List.of("user", "item")) {
            stream.await(() -> fixture.history(type + deletedOn).stream()
                    .anyMatch(line -> line.contains("\"operation\":\"DELETE\"") && line.contains("\"id\":\"pushed\"")));
        }
        stream.await(() -> fixture.history("item" + today).contains(item)
                && fixture.history("event" + today).contains(event));
    }

    private static void assertBucketsGiveTheWindows(JsonNode snapshot) {
        long asOf = snapshot.path("asOfTime").asLong();
        Map.of(
                        "event_count_1d",
                        86_400,
                        "event_count_30d",
                        2_592_000,
                        "event_value_sum_5m",
                        300,
                        "event_value_sum_24h",
                        86_400)
                .forEach((feature, window) -> {
                    double sum = snapshot.path("recentEventStats").properties().stream()
                            .filter(bucket -> asOf - window <= Long.parseLong(bucket.getKey())
                                    && Long.parseLong(bucket.getKey()) <= asOf)
                            .mapToDouble(bucket -> bucket.getValue()
                                    .path(feature.contains("count") ? "count" : "value_sum")
                                    .asDouble())
                            .sum();
                    assertThat(snapshot.path("features").path(feature).asDouble())
                            .as(feature)
                            .isEqualTo(sum);
                });
    }
}
