package dev.openrec.integration.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.SharedTestData;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the order and the units of message times, on the way from Kafka and from files to Redis. */
class TimesIT extends StreamTestBase {
    private static final long HOUR = 3600;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void bareRecordsWinInTheOrderOfTheirPartitionAndUndoNoDelete(String engine) throws Exception {
        long start = fixture.now - 100;
        // An earlier release wrote these records to history unchanged, and retracted one. Kafka still has them.
        fixture.sandbox.addHistory(
                "event/dt=2026-01-01/part-stream-old.jsonl",
                Stream.of(
                                bareEvent("old", "old", 1),
                                bareEvent("retracted", "old", 1),
                                TestMessages.delete("event", 0, bareEvent("retracted", "old", 1)))
                        .map(TestJson::quoted)
                        .toList());
        send("event", start, bareEvent("old", "old", 1), bareEvent("retracted", "old", 1));
        send(
                "event",
                start,
                bareEvent("deleted", "u", 1),
                TestMessages.delete("event", start * 1000, "{'eventId':'deleted'}"));
        for (int value = 1; value <= 3; value++) {
            int corrected = value;
            send(
                    "event",
                    start + value,
                    IntStream.range(0, 20)
                            .mapToObj(id -> bareEvent("e" + id, "u", corrected))
                            .toArray(String[]::new));
        }
        send("event", start + 4, bareEvent("deleted", "u", 1));
        send(
                "user",
                start,
                IntStream.rangeClosed(1, 50)
                        .mapToObj("{'id':'u','age':%d}"::formatted)
                        .toArray(String[]::new));
        send(
                "user",
                start,
                TestMessages.insert("user", start * 1_000_000, "{'id':'micros'}"),
                TestMessages.delete("user", start + 1, "{'id':'micros'}"),
                TestMessages.insert("user", (start + 25 * HOUR) * 1000, "{'id':'ahead'}"));

        fixture.start("--engine", engine, "--until-caught-up").finish().succeeded();

        assertThat(feature("u", "event_count")).isEqualTo(20);
        assertThat(feature("u", "event_value_sum")).isEqualTo(60);
        assertThat(feature("old", "event_count")).isOne();
        assertThat(fixture.redis.strings("user:*").values()).containsExactly(TestJson.quoted("{'id':'u','age':50}"));
        assertThat(fixture.sandbox.lines("rejected"))
                .singleElement()
                .asString()
                .contains("bad-time", "over a day after");
        fixture.assertServesItsHistory();
    }

    @Test
    void aLateBareEventIsKnownFromItsTimestampUntilItIsRetractedForGood() throws Exception {
        long arrived = fixture.now - HOUR;
        String event = "{'eventId':'e','userId':'u','itemId':'i','type':'click','time':%d,'value':%%d}"
                .formatted(arrived - 2 * HOUR);
        send("event", arrived, event.formatted(1));
        fixture.catchUp().succeeded();
        fixture.run("rebuild").succeeded();
        send(
                "event",
                arrived + 10,
                IntStream.rangeClosed(2, 9).mapToObj(event::formatted).toArray(String[]::new));
        fixture.catchUp().succeeded();
        fixture.redis.client().flushAll();

        fixture.run("rebuild").succeeded();

        assertThat(feature("u", "event_value_sum")).isEqualTo(9);
        assertThat(valueSumsOfLabelsAt(arrived - 1, arrived + 1, arrived + 11)).containsExactly(0.0, 1.0, 9.0);
        assertThat(fixture.run("explain user u").out()).contains("as offset 8: the latest Kafka record");

        fixture.run("retract --type click --yes").succeeded();
        send("event", arrived + 20, event.formatted(10));
        fixture.catchUp().succeeded();

        assertThat(fixture.clickCount()).isZero();
        assertThat(valueSumsOfLabelsAt(arrived + 1, arrived + 11, arrived + 21)).containsExactly(0.0, 0.0, 0.0);
    }

    @Test
    void aRebuildDetectsTheTimeUnitsOfOldHistory() throws Exception {
        fixture.sandbox.addHistory("event/dt=2023-11-14/old", SharedTestData.lines("files/occurredat-units.jsonl"));
        fixture.run("import", SharedTestData.file("files/pubtime-ms.jsonl")).succeeded();

        fixture.run("rebuild --set redis.new.max-items=10").succeeded();

        assertThat(List.of("u1", "u2", "u3"))
                .allSatisfy(user -> assertThat(feature(user, "event_count")).isZero());
        assertThat(fixture.redis.client().zrange("new:{home}", 0, -1))
                .containsExactly("oldest", "b", "c", "d", "newest");
    }

    @Test
    void theLatestMomentIsNeverInTheFuture() throws Exception {
        long real = fixture.now - 100 * 24 * HOUR;
        fixture.sandbox.addHistory(
                "event/dt=2099-01-01/old",
                List.of(
                        TestMessages.event("stray", "v", "i", "click", 4_070_908_800L),
                        TestMessages.event("real", "u", "i", "click", real)));
        fixture.sandbox.environment.remove("OPENREC_REDIS");

        fixture.run("rebuild --as-of latest").succeeded();

        JsonNode snapshot =
                fixture.run("show user u --generation latest --json").json();
        assertThat(snapshot.path("asOfTime").asLong()).isEqualTo(real);
        assertThat(snapshot.at("/features/event_count_1d").asInt()).isOne();
    }

    private String bareEvent(String id, String user, int value) {
        return "{'eventId':'%s','userId':'%s','itemId':'i','type':'click','value':%d,'time':%d}"
                .formatted(id, user, value, fixture.now - HOUR);
    }

    /** Sends the messages to one partition, all with the same timestamp. */
    private void send(String type, long second, String... singleQuoted) throws Exception {
        fixture.kafka.sendRecords(Stream.of(singleQuoted)
                .map(message -> new ProducerRecord<byte[], byte[]>(
                        fixture.prefix + type,
                        0,
                        second * 1000,
                        null,
                        TestJson.quoted(message).getBytes(UTF_8)))
                .toList());
    }

    private double feature(String user, String name) {
        return TestJson.parse(fixture.redis.client().get("feature:user:{" + user + "}"))
                .path("features")
                .get(name)
                .asDouble();
    }

    private List<Double> valueSumsOfLabelsAt(Long... seconds) throws Exception {
        Path folder = Files.createTempDirectory(fixture.sandbox.folder, "labels");
        Path labels = Files.write(
                folder.resolve("labels.csv"),
                Stream.concat(Stream.of("user,time"), Stream.of(seconds).map(second -> "u," + second))
                        .toList());
        Path set = folder.resolve("set.csv");
        fixture.run("training-set --features user_event_value_sum --labels", labels, "--to", set)
                .succeeded();
        return Files.readAllLines(set).stream()
                .skip(1)
                .sorted()
                .map(row -> Double.valueOf(row.substring(row.lastIndexOf(',') + 1)))
                .toList();
    }
}
