package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.InputFileBytes;
import dev.openrec.integration.support.Sandbox;
import dev.openrec.integration.support.SourceEvents;
import dev.openrec.integration.support.SourceEvents.Track;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.SchemaRegistryStandIn;
import dev.openrec.testkit.TestCertificates;
import dev.openrec.testkit.TestMappings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Feeds the stream from topics that hold a shop's own records. */
class MappedTopicsIT extends StreamTestBase {
    private static final int KILLS = 2;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void jsonAndAvroTopicsGiveTheRecountDespiteKillsAndARegistryOutage(String engine) throws Exception {
        TestCertificates certificates = TestCertificates.makeIn(fixture.sandbox.folder);
        try (SchemaRegistryStandIn registry = SchemaRegistryStandIn.withTls(certificates)) {
            String jsonTopic = fixture.prefix + "event";
            String avroTopic = fixture.kafka.newTopics(2) + "event";
            String changeTopic = fixture.kafka.newTopics(1) + "event";
            useRegistry(registry);
            fixture.sandbox.environment.putAll(Map.of(
                    "OPENREC_KAFKA_SCHEMA_REGISTRY_TLS_CA_FILE",
                    certificates.authority().toString(),
                    "OPENREC_KAFKA_EVENT_TOPIC",
                    jsonTopic + ", " + avroTopic + "," + changeTopic,
                    "OPENREC_KAFKA_EVENT_MAPPING",
                    changeTopic + "=" + write("changes.yaml", "envelope: debezium\nselect: {user: u, item: i, time: t}")
                            + "," + jsonTopic + "=" + write("json.yaml", TestMappings.SEGMENT) + "," + avroTopic + "="
                            + write("avro.yaml", TestMappings.SEGMENT.replace("json", "avro"))));
            List<Track> sent = new ArrayList<>();

            for (int kill = 0; kill < KILLS; kill++) {
                String marker = fixture.redis.client().get("openrec:stream");
                CommandProcess stream = fixture.start("--engine", engine);
                sendChanges(changeTopic, kill, "c");
                sent.addAll(sendToBoth(
                        jsonTopic,
                        avroTopic,
                        registry.register("v1", SourceEvents.SCHEMA_V1),
                        SourceEvents.SCHEMA_V1,
                        sent.size()));
                stream.await(() -> !Objects.equals(fixture.redis.client().get("openrec:stream"), marker)
                        && !fixture.history("event").isEmpty());
                if (kill == 0) {
                    registry.failWith(503);
                    sent.addAll(sendToBoth(
                            jsonTopic,
                            avroTopic,
                            registry.register("v2", SourceEvents.SCHEMA_V2),
                            SourceEvents.SCHEMA_V2,
                            sent.size()));
                    stream.await(() -> stream.errSoFar().contains("Paused. Cannot use the schema registry"));
                    registry.failWith(0);
                    stream.await(() -> stream.errSoFar().contains("Resumed."));
                }
                sent.addAll(sendToBoth(
                        jsonTopic,
                        avroTopic,
                        registry.register("v2", SourceEvents.SCHEMA_V2),
                        SourceEvents.SCHEMA_V2,
                        sent.size()));
                assertThat(stream.kill().err()).doesNotContain(SchemaRegistryStandIn.PASSWORD);
                sendChanges(changeTopic, kill, "d");
            }
            fixture.catchUpOn(engine).succeeded();

            SourceEvents.assertRedisHolds(sent, fixture.redis, Instant.now().getEpochSecond(), engine);
            assertThat(fixture.sandbox.lines("rejected")).isEmpty();
            fixture.assertServesItsHistory();
        }
    }

    @Test
    void aRejectedRecordIsImportedThroughAMendedMappingAndCountsOnce() throws Exception {
        try (SchemaRegistryStandIn registry = SchemaRegistryStandIn.plain()) {
            useRegistry(registry);
            String mapping =
                    "format: avro\nwhere: event <> 'Signed Up'\nselect: {user: _kafka.key, item: properties.product_id, time: sentAt, scene: _kafka.headers.scene, price: properties.%s}";
            Path wrong = write("wrong.yaml", mapping.formatted("brand"));
            Path mended = write("mended.yaml", mapping.formatted("price_cents"));
            List<Track> tracks = SourceEvents.generate(1, 20, fixture.now);
            long filtered = tracks.stream().filter(Track::isFiltered).count();
            int schema = registry.register("v1", SourceEvents.SCHEMA_V1);
            for (Track track : tracks) {
                ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                        fixture.prefix + "event",
                        "u".getBytes(UTF_8),
                        SchemaRegistryStandIn.framed(schema, track.avro(SourceEvents.SCHEMA_V1)));
                record.headers().add("scene", "home".getBytes(UTF_8));
                fixture.kafka.sendRecords(List.of(record));
            }

            JsonNode summary = fixture.catchUp("--json", "--set", "kafka.event.mapping=" + wrong)
                    .json();
            assertThat(summary.path("filtered").asLong()).isEqualTo(filtered).isPositive();
            assertThat(summary.at("/rejected/bad-value").asLong()).isEqualTo(20 - filtered);
            assertThat(fixture.run("rejected").succeeded().out()).contains("price: \"Brand");

            Path printed = write(
                    "rejected.jsonl",
                    fixture.run("rejected --print").succeeded().out());
            fixture.run("import --mapping", mended, printed).succeeded();
            List<String> imported = fixture.history("event");
            fixture.catchUp("--set", "kafka.event.mapping=" + mended).succeeded();
            assertThat(fixture.clickCount()).isEqualTo(20 - filtered);

            // A stream that has the mended mapping from the start writes the same messages.
            Sandbox fresh = new Sandbox(fixture.sandbox.folder.resolve("fresh"));
            fixture.redis.client().flushAll();
            fixture.loseState();
            fixture.catchUp("--data", fresh.data, "--set", "kafka.event.mapping=" + mended)
                    .succeeded();
            assertThat(fresh.history("event"))
                    .containsExactlyInAnyOrderElementsOf(imported)
                    .allMatch(line -> line.contains("\"scene\":\"home\""));
        }
    }

    @Test
    void debeziumsDeletesAndTombstonesRemoveEventsAndItems() throws Exception {
        fixture.sandbox.environment.putAll(Map.of(
                "OPENREC_KAFKA_EVENT_MAPPING",
                write("orders.yaml", "envelope: debezium\nselect: {user: u, item: i, time: t}")
                        .toString(),
                "OPENREC_KAFKA_ITEM_MAPPING",
                write("items.yaml", "null-value: delete\nselect: {id: sku, title: name}")
                        .toString()));
        String change = "{'op':'%s','%s':{'u':'u','i':'a','t':" + (fixture.now - 100) + "},'source':{'ts_ms':"
                + fixture.now * 1000 + "}}";
        fixture.kafka.sendRecords(List.of(
                record("event", "{'id':1}", change.formatted("c", "after")),
                record("event", "{'id':1}", change.formatted("d", "before")),
                record("event", "{'id':1}", null),
                record("event", "{'id':2}", change.formatted("c", "after")),
                record("event", "{'id':2}", change.formatted("d", "before")),
                record("event", "{'id':2}", null),
                record("event", "{'id':2}", change.formatted("c", "after")),
                record("item", "a", "{'sku':'a','name':'A'}"),
                record("item", "a", null),
                record("item", "b", "{'sku':'b','name':'B'}"),
                record("item", "b", null),
                record("item", "b", "{'sku':'b','name':'Back'}")));

        fixture.catchUp().succeeded();

        assertThat(fixture.clickCount()).isEqualTo(1);
        assertThat(fixture.redis.strings("item:*").values())
                .singleElement()
                .asString()
                .contains("Back");
        fixture.assertServesItsHistory();
        fixture.assertVerifyIsClean();
        Files.delete(fixture.sandbox.folder.resolve("orders.yaml"));
        fixture.run("status").succeeded();
        fixture.run("replay", fixture.sandbox.data).failed(2, "only topics with a mapping");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aRowThatIsDeletedAndInsertedInOneMillisecondSurvivesARestartAndARejection(String engine) throws Exception {
        String mapping = "envelope: debezium\nselect: {user: u, item: i, time: t, price: p}";
        fixture.sandbox.environment.put(
                "OPENREC_KAFKA_EVENT_MAPPING", write("orders.yaml", mapping).toString());
        String change = "{'op':'%s','after':{'u':'u','i':'a','p':'%s','t':" + (fixture.now - 100)
                + "},'source':{'ts_ms':" + fixture.now * 1000 + "}}";
        fixture.kafka.sendRecords(List.of(
                record("event", "1", change.formatted("d", 5)), record("event", "2", change.formatted("d", 5))));
        fixture.catchUpOn(engine).succeeded();

        fixture.kafka.sendRecords(List.of(
                record("event", "1", change.formatted("c", 5)), record("event", "2", change.formatted("c", "free"))));
        fixture.catchUpOn(engine).succeeded();
        assertThat(fixture.clickCount()).isEqualTo(1);

        Path printed = write(
                "rejected.jsonl", fixture.run("rejected --print").succeeded().out());
        fixture.run("import --mapping", write("mended.yaml", mapping.replace(", price: p", "")), printed)
                .succeeded();
        fixture.catchUpOn(engine).succeeded();
        assertThat(fixture.clickCount()).isEqualTo(2);
    }

    @Test
    void avroWithASchemaFileNeedsNoRegistryAndAMistakeStopsTheStreamBeforeItReads() throws Exception {
        List<Track> tracks = SourceEvents.generate(1, 20, fixture.now);
        for (Track track : tracks) {
            fixture.kafka.sendRecords(
                    List.of(new ProducerRecord<>(fixture.prefix + "event", track.avro(SourceEvents.SCHEMA_V1))));
        }
        write("track.avsc", SourceEvents.SCHEMA_V1);
        String avro = TestMappings.SEGMENT.replace("json", "avro");

        fixture.catchUp("--set", "kafka.event.mapping=" + write("a.yaml", avro)).failed(2, "kafka.schema-registry.url");
        fixture.catchUp(
                        "--set",
                        "kafka.event.mapping=" + write("b.yaml", TestMappings.SEGMENT.replace("sentAt", "NOW()")))
                .failed(1, "line 8: time: NOW()");
        assertThat(fixture.sandbox.data).doesNotExist();

        fixture.catchUp("--set", "kafka.event.mapping=" + write("c.yaml", avro + "schema: track.avsc"))
                .succeeded();
        SourceEvents.assertRedisHolds(tracks, fixture.redis, Instant.now().getEpochSecond(), "Avro");
    }

    private List<Track> sendToBoth(String jsonTopic, String avroTopic, int schemaId, String schema, int seed)
            throws Exception {
        List<Track> tracks = SourceEvents.generate(seed, 400, fixture.now);
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = 0; i < tracks.size(); i++) {
            Track track = tracks.get(i);
            // A third of the events go to both topics, and must count once.
            if (i % 3 != 0) {
                records.add(new ProducerRecord<>(
                        jsonTopic,
                        track.anonymousId().getBytes(UTF_8),
                        track.json().getBytes(UTF_8)));
            }
            if (i % 3 != 1) {
                records.add(new ProducerRecord<>(
                        avroTopic,
                        track.anonymousId().getBytes(UTF_8),
                        SchemaRegistryStandIn.framed(schemaId, track.avro(schema))));
            }
        }
        fixture.kafka.sendRecords(records);
        return tracks;
    }

    /** Creates or deletes fifty rows. Once they are deleted, they must leave no trace in the features. */
    private void sendChanges(String topic, int batch, String op) throws Exception {
        String change = "{'op':'%s','after':{'u':'a1','i':1,'t':%s},'source':{'ts_ms':%s}}"
                .formatted(op, fixture.now - 100, fixture.now * 1000);
        fixture.kafka.sendRecords(IntStream.range(0, 50)
                .mapToObj(row -> new ProducerRecord<>(
                        topic, InputFileBytes.text(batch + "-" + row), InputFileBytes.text(change)))
                .toList());
    }

    private void useRegistry(SchemaRegistryStandIn registry) {
        fixture.sandbox.environment.putAll(Map.of(
                "OPENREC_KAFKA_SCHEMA_REGISTRY_URL",
                registry.url(),
                "OPENREC_KAFKA_SCHEMA_REGISTRY_USER",
                SchemaRegistryStandIn.USER,
                "OPENREC_KAFKA_SCHEMA_REGISTRY_PASSWORD",
                SchemaRegistryStandIn.PASSWORD));
    }

    private ProducerRecord<byte[], byte[]> record(String type, String key, String value) {
        return new ProducerRecord<>(
                fixture.prefix + type, InputFileBytes.text(key), value == null ? null : InputFileBytes.text(value));
    }

    private Path write(String name, String text) throws IOException {
        return Files.writeString(fixture.sandbox.folder.resolve(name), text);
    }
}
