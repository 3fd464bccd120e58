package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

/** What the stream makes of lost state, lost Redis, lost records, bad records and imports. */
class StreamRecoveryIT extends StreamTestBase {
    private static final ConsolePrinter SILENT =
            new ConsolePrinter(OutputStream.nullOutputStream(), OutputStream.nullOutputStream(), false);

    @Test
    void aLostStateIsMadeFromTheGenerationNewerHistoryAndKafkaWithoutAPartialCount() throws Exception {
        rig.sendRandom(1);
        rig.send("event", rig.clicks(0, 3000));
        rig.catchUp().succeeded();
        String generation = rig.run("rebuild --json").json().path("generation").asText();
        rig.send("event", rig.clicks(3000, 6000));
        rig.catchUp().succeeded();
        deleteRecordsBefore(0, 500);
        rig.send("event", rig.clicks(6000, 9000));
        int rejected = rig.sandbox.lines("rejected").size();
        rig.redis.client().del("feature:user:{1-u1}");
        rig.loseState();

        Set<Long> counts = new HashSet<>();
        CommandProcess stream = rig.start();
        stream.await(() -> counts.add(rig.clickCount()) && counts.contains(9000L));
        stream.await(() -> rig.redis.client().get("openrec:stream").contains("\"complete\":true"));
        stream.signal("INT");

        assertThat(stream.finish().succeeded().err()).contains("Loading generation " + generation, "Folding in");
        assertThat(counts).containsExactlyInAnyOrder(6000L, 9000L);
        rig.assertServesItsHistory();
        assertThat(rig.history("event").stream().filter(line -> line.contains("\"userId\":\"u\"")))
                .hasSize(9000);
        assertThat(rig.sandbox.lines("rejected")).hasSize(rejected);
    }

    @Test
    void aDamagedStateAndADamagedGenerationAreDoneWithout() throws Exception {
        rig.sendRandom(1);
        rig.catchUp().succeeded();
        rig.run("rebuild").succeeded();
        for (Path part : rig.sandbox.files("features")) {
            if (part.toString().endsWith(".parquet")) {
                Files.writeString(part, "damaged");
            }
        }
        Files.writeString(rig.state().resolve("rocksdb/CURRENT"), "damaged");
        rig.redis.client().flushAll();

        assertThat(rig.catchUp().succeeded().err()).contains("is damaged", "Reading all of history instead");
        rig.assertServesItsHistory();

        // Opening it turns its log into a table, whose blocks are read only when they are needed.
        rig.catchUp().succeeded();
        try (DirectoryStream<Path> tables = Files.newDirectoryStream(rig.state().resolve("rocksdb"), "*.sst")) {
            for (Path table : tables) {
                byte[] bytes = Files.readAllBytes(table);
                bytes[100] ^= 1;
                Files.write(table, bytes);
            }
        }
        rig.redis.client().flushAll();
        assertThat(rig.run("stream --until-caught-up").succeeded().err())
                .contains("Paused. The state in", "is damaged");
        rig.assertServesItsHistory();
    }

    @Test
    void anotherJobsSnapshotsAreKeptUntilItsHistoryIsThere() throws Exception {
        String upstreams = TestJson.quoted(
                "{'entityType':'user','entityId':'u','catalogSha256':'7a','features':{'event_count':90.0}}");
        rig.redis.client().set("feature:user:{u}", upstreams);
        rig.send("event", rig.clicks(80, 100));

        rig.catchUp().failed(1, "snapshots from another job", "Point --data at", "--overwrite-snapshots");
        rig.catchUp("--dry-run").failed(1, "snapshots from another job");
        rig.catchUp("--redis", rig.redis.url() + "/1").succeeded();
        rig.catchUp().failed(1, "snapshots from another job");
        assertThat(rig.redis.strings("*")).isEqualTo(Map.of("feature:user:{u}", upstreams));

        String inactive = TestMessages.event("old", "inactive", "i", "buy", rig.now - 9_000_000);
        rig.loseState();
        FileUtils.deleteDirectory(rig.sandbox.data.toFile());
        rig.sandbox.addHistory("event/dt=1/part-00000-7.c000.txt", List.of(rig.clicks(0, 90)));
        rig.sandbox.addHistory("event/dt=2/part-7-0", List.of("{junk", inactive));
        rig.catchUp().succeeded();

        assertThat(rig.clickCount()).isEqualTo(100);
        assertThat(rig.history("event")).hasSize(102);
        rig.assertServesItsHistory();
    }

    @Test
    void theLoadersSnapshotsAreNoObstacleAndAFlagOverwritesAJobs() throws Exception {
        rig.send("event", rig.clicks(0, 1));
        rig.redis.client().set("feature:user:{u}", "{\"features\":{}}");
        rig.catchUp().succeeded();

        Object[] elsewhere = {
            "--data", rig.sandbox.folder.resolve("other"), "--state", rig.sandbox.folder.resolve("other state")
        };
        rig.catchUp(elsewhere).failed(1, "--overwrite-snapshots");
        rig.run("stream --until-caught-up --overwrite-snapshots", elsewhere).failed(1, "--adopt");
        rig.catchUp(elsewhere[0], elsewhere[1]).failed(1, "of which the data folder has none");
        rig.run("stream --until-caught-up --overwrite-snapshots --adopt", elsewhere)
                .succeeded();

        rig.catchUp().failed(1, "is fed from", "other");
        rig.redis.client().set("feature:user:{u}", "{\"revision\":1}");
        rig.catchUp("--adopt").succeeded();
        rig.assertServesItsHistory();
    }

    @Test
    void aChangeOfFormatOrOfSettingsIsRecomputed() throws Exception {
        rig.sendRandom(1);
        rig.catchUp("--set", "redis.new.max-items=1").succeeded();
        assertThat(rig.catchUp().succeeded().err()).contains("redis.new.max-items has changed");
        rig.assertServesItsHistory();

        try (RocksDbStore state = RocksDbStore.open(rig.state(), SILENT)) {
            state.commit(state.entries(new byte[0], new byte[] {-1}, Integer.MAX_VALUE).stream()
                    .map(entry -> new DurableKeyValueStore.Entry(entry.key(), "{\"format\":99}".getBytes(UTF_8)))
                    .toList());
        }
        rig.sendRandom(2);
        assertThat(rig.catchUp().succeeded().err()).contains("format of another version");
        rig.assertServesItsHistory();

        rig.useHBase();
        assertThat(rig.catchUp().succeeded().err()).contains("made again from history");
        rig.assertServesItsHistory();
    }

    @Test
    void aFlushedRedisAndAnOldDumpAreFilledAgainWithoutANewMessage() throws Exception {
        rig.sendRandom(1);
        rig.send("user", TestMessages.insert("user", 1, "{'id':'leaves'}"));
        rig.send("event", rig.clicks(0, 2));
        rig.catchUp().succeeded();
        rig.redis.client().save();
        rig.sendRandom(2);
        rig.send("user", TestMessages.delete("user", 2, "{'id':'leaves'}"));
        rig.send("event", TestMessages.delete("event", rig.now * 1000, "{'eventId':'e0'}"));
        rig.catchUp().succeeded();
        CommandProcess stream = startAndAwaitCheckpoint();

        rig.redis.client().flushDB();
        awaitRepublished(stream, "has been flushed");
        rig.redis.stop();
        rig.redis.start();
        awaitRepublished(stream, "restored from an old dump");

        assertThat(rig.redis.client().exists("user:{leaves}")).isFalse();
    }

    @Test
    void aGapOrARecreatedTopicStopsTheStreamUntilTheLossIsAccepted() throws Exception {
        String topic = rig.prefix + "event";
        sendToFirstPartition(rig.clicks(0, 2));
        rig.catchUp().succeeded();
        sendToFirstPartition(rig.clicks(2, 8));
        deleteRecordsBefore(0, 5);

        rig.catchUp().failed(1, topic + "-0: offsets 2 to 4 were deleted", "--accept-loss");
        rig.loseState();
        rig.catchUp().failed(1, topic + "-0: offsets 2 to 4 were deleted");
        assertThat(rig.catchUp("--accept-loss").succeeded().err()).contains("Accepting a loss");
        assertThat(rig.clickCount()).isEqualTo(5);

        CommandProcess stream = startAndAwaitCheckpoint();
        stream.signal("STOP");
        rig.kafka.recreate(topic, 1);
        sendToFirstPartition(rig.clicks(10, 30));
        stream.signal("CONT");
        stream.finish().failed(1, topic + "-0: the topic was recreated");

        rig.catchUp("--accept-loss").succeeded();
        rig.catchUp().succeeded();
        assertThat(rig.clickCount()).isEqualTo(25);
    }

    @Test
    void badRecordsAreSetAsideWholeAndTheirNeighboursApplied() throws Exception {
        byte[] oversized = TestMessages.event("x".repeat(3 << 20), "u", "i", "click", rig.now)
                .getBytes(UTF_8);
        byte[][] values = {
            rig.clicks(0, 1)[0].getBytes(UTF_8),
            {'{', (byte) 0xC3, '}'},
            "{\"userId\":\"u".getBytes(UTF_8),
            null,
            oversized,
            rig.clicks(1, 2)[0].getBytes(UTF_8)
        };
        rig.kafka.sendRecords(Stream.of(values)
                .map(value -> new ProducerRecord<byte[], byte[]>(rig.prefix + "event", 1, null, value))
                .toList());

        assertThat(rig.catchUp().succeeded().out()).contains("no-value 1, not-json 1, not-utf8 1, too-large 1");

        List<JsonNode> rejected = rig.sandbox.records("rejected");
        assertThat(rejected.stream()
                        .map(json ->
                                json.path("topic").asText() + " " + json.path("partition") + " " + json.path("offset")
                                        + " " + json.path("reason").asText()))
                .isEqualTo(Stream.of("1 not-utf8", "2 not-json", "3 no-value", "4 too-large")
                        .map(rest -> rig.prefix + "event 1 " + rest)
                        .toList());
        assertThat(Base64.getDecoder()
                        .decode(rejected.get(0).path("recordBase64").asText()))
                .isEqualTo(values[1]);
        assertThat(rejected.get(3).path("record").asText()).hasSize(oversized.length);
        assertThat(rig.history("event")).containsExactlyInAnyOrder(rig.clicks(0, 2));
        assertThat(rig.clickCount()).isEqualTo(2);
    }

    @Test
    void importsAreFoldedInWhileRunningAndAtTheNextStart() throws Exception {
        rig.useHBase();
        rig.send("event", rig.clicks(0, 1));
        CommandProcess stream = rig.start();
        stream.await(() -> rig.clickCount() == 1);

        rig.sandbox.importing(String.join("\n", rig.clicks(1, 5)), "").succeeded();
        stream.await(() -> rig.clickCount() == 5);
        stream.kill();
        rig.sandbox
                .importing(TestMessages.delete("event", rig.now * 1000, "{'eventId':'e0'}"), "")
                .succeeded();
        rig.catchUp().succeeded();

        assertThat(rig.clickCount()).isEqualTo(4);
        rig.assertServesItsHistory();
    }

    private CommandProcess startAndAwaitCheckpoint() throws Exception {
        Path mark = rig.sandbox.data.resolve("stream-mark.json");
        String before = Files.readString(mark);
        CommandProcess stream = rig.start();
        stream.await(() -> !Files.readString(mark).equals(before));
        return stream;
    }

    private void awaitRepublished(CommandProcess stream, String reason) throws Exception {
        stream.await(() -> stream.errSoFar().matches("(?s).*" + reason + ".*Resumed.*"));
        stream.await(() -> rig.redis.client().get("openrec:stream").contains("\"complete\":true"));
        rig.assertServesItsHistory();
    }

    private void sendToFirstPartition(String[] events) throws Exception {
        rig.kafka.sendRecords(Stream.of(events)
                .map(event -> new ProducerRecord<byte[], byte[]>(rig.prefix + "event", 0, null, event.getBytes(UTF_8)))
                .toList());
    }

    private void deleteRecordsBefore(int partition, long offset) throws Exception {
        rig.kafka
                .admin()
                .deleteRecords(Map.of(
                        new TopicPartition(rig.prefix + "event", partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }
}
