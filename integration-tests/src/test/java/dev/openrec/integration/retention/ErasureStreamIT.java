package dev.openrec.integration.retention;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.EpochTime;
import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.RedisTestBase;
import dev.openrec.integration.support.StoredBytes;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.HBaseServer;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.ServingRecount;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

/** Erases a user who has a unique marker in every field, beside a live stream. */
class ErasureStreamIT extends StreamTestBase {
    private static final String MARKER = "Zq7xK9wVb";
    private static final String USER = "user-" + MARKER;

    private final Map<String, List<String>> others =
            Map.of("user", new ArrayList<>(), "item", new ArrayList<>(), "event", new ArrayList<>());
    private String tables;

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theMarkerIsGoneEverywhereAndStaysGone(String engine) throws Exception {
        tables = fixture.useHBase();
        boolean withDerivedData = engine.equals("light");
        fixture.sandbox.environment.put("OPENREC_RECALL_ENABLED", String.valueOf(withDerivedData));
        Path log = importOldDays();
        fixture.run("history compact").succeeded();
        fixture.run("rebuild").succeeded();
        if (withDerivedData) {
            fixture.run(
                            "backfill --entity user,session --from",
                            EpochTime.dayOf(fixture.now).minusDays(1))
                    .succeeded();
            fixture.run("recall build").succeeded();
        }
        CommandProcess stream = fixture.start("--engine", engine);
        sendRecentRecords();
        stream.await(fixture::isAllCommitted);
        stream.await(() -> fixture.rows("user").containsKey(USER));
        Path backup = fixture.sandbox.folder.resolve("backup");
        FileUtils.copyDirectory(fixture.sandbox.data.resolve("hive").toFile(), backup.toFile());
        assertThat(StoredBytes.filesWith(MARKER, fixture.sandbox.data).stream().map(path -> path.split("/", -1)[0]))
                .contains("hive", "rejected", "feature-tables", withDerivedData ? "daily" : "hive");
        assertThat(StoredBytes.filesWith(MARKER, fixture.state())).isNotEmpty();
        assertThat(inRedis()).contains("user:{" + USER + "}", "feature:session:{session-" + MARKER + "}");

        Path ids = Files.writeString(fixture.sandbox.folder.resolve("ids"), USER);
        assertThat(fixture.run("erase --check --users", ids).foundFaults().out())
                .contains("have not been erased: 1");
        JsonNode erased = fixture.run("erase --json --yes --users", ids).json();

        assertThat(erased.path("events").asInt()).isEqualTo(7);
        assertThat(erased.path("rejectedRecords").asInt()).isEqualTo(3);
        assertThat(erased.path("recallBuild").asBoolean()).isEqualTo(withDerivedData);
        sendOther("event", TestMessages.event("after", "ann", "tent", "buy", fixture.now));
        stream.await(fixture::isAllCommitted);
        stream.await(() -> fixture.rows("event").containsKey("after"));
        // The stream replaces its copy of the recall build in the background.
        stream.await(() -> !Files.exists(fixture.state().resolve("recall/1")));
        assertMarkerIsNowhere();
        assertThat(fixture.run("erase --check").foundFaults().out())
                .contains("major compaction")
                .doesNotContain("state");
        for (String table : withDerivedData ? List.of("user", "event", "recs") : List.of("user", "event")) {
            HBaseServer.shared().compact(tables + table);
        }
        fixture.run("erase --check --users", ids).succeeded();
        stream.signal("TERM");
        stream.finish().succeeded();

        fixture.loseState();
        Files.delete(fixture.sandbox.data.resolve("stream-checkpoint.json"));
        assertThat(fixture.run("import --json --max-rejected 50%", log)
                        .json()
                        .path("erased")
                        .asInt())
                .isEqualTo(3);
        fixture.catchUpOn(engine).succeeded();
        assertMarkerIsNowhere();

        FileUtils.copyDirectory(
                backup.toFile(), fixture.sandbox.data.resolve("hive").toFile());
        fixture.catchUpOn(engine).succeeded();
        assertServesOnlyTheOthers();
        assertThat(fixture.run("erase --check").foundFaults().out()).contains("Lines in history");

        assertThat(fixture.run("erase --yes").succeeded().out())
                .contains("The stream's state is from before the erasure");
        assertMarkerIsNowhere();
    }

    @Test
    void aUserWhoComesBackStartsFromNothingAndAStoppedStreamIsPending() throws Exception {
        fixture.send("user", TestMessages.insert("user", fixture.now * 1000 - 1, "{'id':'u','name':'old'}"));
        fixture.send("event", fixture.clicks(1, 4));
        fixture.send("event", TestMessages.event("other", "ann", "i", "click", fixture.now));
        fixture.catchUp().succeeded();
        fixture.sandbox.input = "u".getBytes(UTF_8);
        fixture.run("erase --yes --users -").succeeded();
        long later = fixture.sandbox.clock + 1;
        assertThat(fixture.run("erase --check").foundFaults().out()).contains("Start the stream");
        assertThat(fixture.run("status").succeeded().out()).contains("has erased or expired records");

        fixture.send("user", TestMessages.insert("user", later * 1000, "{'id':'u','name':'new','registerTime':'100'}"));
        fixture.send("event", TestMessages.event("new", "u", "j", "click", later));
        fixture.send("event", fixture.clicks(1, 5));
        JsonNode summary = fixture.catchUp("--json").json();

        assertThat(summary.path("erased").asInt()).isEqualTo(4);
        assertThat(summary.path("records").asInt())
                .as("the topics are not read again")
                .isEqualTo(6);
        assertThat(fixture.clickCount()).isEqualTo(1);
        assertThat(fixture.redis.client().zrange("event:{u}:home:click", 0, -1)).containsExactly("j");
        assertThat(fixture.redis.client().get("user:{u}")).contains("new");
        fixture.run("erase --check").succeeded();
        assertThat(fixture.run("status").succeeded().out()).doesNotContain("erased");
        fixture.assertVerifyIsClean();
    }

    @Test
    void whatAKilledStreamHasPublishedBeyondHistoryIsErasedToo() throws Exception {
        fixture.send("event", fixture.clicks(0, 1));
        fixture.catchUp().succeeded();
        CommandProcess stream = fixture.start("--set", "stream.checkpoint.ms=600000");
        fixture.send("event", fixture.clicks(1, 2));
        stream.await(() -> fixture.clickCount() == 2);
        fixture.send(
                "event",
                marked("a", "item-" + MARKER, "click", fixture.now),
                TestMessages.event("other", "ann", "tent", "click", fixture.now));
        stream.await(() ->
                fixture.eventCount("session:{session-" + MARKER + "}") == 1 && fixture.eventCount("user:{ann}") == 1);
        stream.kill();
        assertThat(fixture.history("event")).noneMatch(line -> line.contains(MARKER));

        fixture.sandbox.input = USER.getBytes(UTF_8);
        assertThat(fixture.run("erase --yes --users -").succeeded().out())
                .contains("Start the stream")
                .doesNotContain(MARKER);
        // A stream that still serves from its old state may write a key after a batch job has deleted it.
        fixture.redis.client().zadd("event:{" + USER + "}:home:click", 1, "tent");
        fixture.catchUp().succeeded();

        assertThat(inRedis()).isEmpty();
        assertThat(fixture.eventCount("user:{ann}")).isOne();
        fixture.run("erase --check").succeeded();
        fixture.assertVerifyIsClean();
    }

    /** Imports two files, so that compaction has something to merge. Returns the one that names the user. */
    private Path importOldDays() throws IOException {
        long old = fixture.now - 2 * 86_400;
        List<String> ofOthers = List.of(
                TestMessages.event("o1", "ann", "tent", "click", old),
                TestMessages.event("o2", "ann", "mat", "click", old),
                TestMessages.event("o3", "bob", "tent", "buy", old));
        others.get("event").addAll(ofOthers);
        fixture.sandbox.importing(ofOthers.get(2), "").succeeded();
        Path log = Files.write(
                fixture.sandbox.folder.resolve("log.jsonl"),
                List.of(
                        ofOthers.get(0),
                        marked("a", "tent", "click", old),
                        marked("b", "item-" + MARKER, "buy", old),
                        ofOthers.get(1),
                        marked("ahead", "mat", "click", fixture.now + 7200),
                        marked("bad", "mat", "click", old).replace("\"time\"", "\"when\"")));
        fixture.run("import --max-rejected 50%", log).succeeded();
        return log;
    }

    private void sendRecentRecords() throws Exception {
        long now = fixture.now - 10;
        sendOther("item", RedisTestBase.item("tent", 1, "home", 100));
        sendOther("user", TestMessages.insert("user", 1, "{'id':'ann'}"));
        sendOther("event", TestMessages.event("o4", "bob", "mat", "click", now));
        fixture.send(
                "user",
                TestMessages.insert(
                        "user", now * 1000, "{'id':'%s','name':'%s','phone':'%2$s'}".formatted(USER, MARKER)),
                TestJson.quoted("{'id':'%s','name':'second %s'}".formatted(USER, MARKER)));
        fixture.send(
                "event",
                marked("c", "tent", "click", now),
                marked("c", "tent", "click", now),
                marked("d", "mat", "type-" + MARKER, now),
                marked("e", "mat", "dislike", now),
                marked("deleted", "tent", "buy", now),
                TestMessages.delete("event", now * 1000 + 1, "{'eventId':'deleted-%s'}".formatted(MARKER)),
                TestJson.quoted(
                        "{'userId':'%s','itemId':'tent','time':%s,'traceId':'%s'}".formatted(USER, now, MARKER)),
                marked("cut", "tent", "click", now).substring(0, 200));
        try (KafkaProducer<byte[], byte[]> producer = fixture.kafka.producer(Map.of())) {
            byte[] avro =
                    new ByteWriter().tag(0).tag(0xFF).text(USER).text("tent").toBytes();
            producer.send(new ProducerRecord<>(fixture.prefix + "event", avro)).get();
        }
    }

    private static String marked(String id, String item, String type, long time) {
        ObjectNode data = TestJson.object()
                .put("userId", USER)
                .put("eventId", id + "-" + MARKER)
                .put("itemId", item)
                .put("type", type)
                .put("time", time)
                .put("sessionId", "session-" + MARKER)
                .put("scene", "scene-" + MARKER)
                .put("traceId", MARKER)
                .put(
                        "value",
                        type.equals("dislike")
                                ? TestJson.quoted("{'tags':['%s']}").formatted(MARKER)
                                : "1");
        data.putObject("extFields")
                .putObject("_openrecItemContext")
                .put("category", MARKER)
                .put("subcategory", MARKER);
        return TestMessages.envelope("event", "INSERT", time * 1000, data.toString());
    }

    private void sendOther(String type, String message) throws Exception {
        others.get(type).add(message);
        fixture.send(type, message);
    }

    private void assertMarkerIsNowhere() throws Exception {
        assertThat(StoredBytes.filesWith(MARKER, fixture.sandbox.data)).isEmpty();
        assertThat(StoredBytes.filesWith(MARKER, fixture.state())).isEmpty();
        assertServesOnlyTheOthers();
    }

    private void assertServesOnlyTheOthers() throws Exception {
        assertThat(inRedis()).isEmpty();
        RedisContents.by(fixture.redis)
                .assertIsRecountOf(others::get, Instant.now().getEpochSecond(), 3, "Redis");
        for (String type : others.keySet()) {
            assertThat(fixture.rows(type)).isEqualTo(ServingRecount.rows(type, others.get(type)));
        }
        fixture.assertVerifyIsClean();
    }

    /** Returns the keys that have the marker in their names or values. */
    private List<String> inRedis() {
        Jedis redis = fixture.redis.client();
        return redis.keys("*").stream()
                .filter(key -> (key
                                + switch (redis.type(key)) {
                                    case "string" -> redis.get(key);
                                    case "zset" -> redis.zrange(key, 0, -1);
                                    case "list" -> redis.lrange(key, 0, -1);
                                    case "hash" -> redis.hgetAll(key);
                                    case "set" -> redis.smembers(key);
                                    default -> "";
                                })
                        .contains(MARKER))
                .toList();
    }
}
