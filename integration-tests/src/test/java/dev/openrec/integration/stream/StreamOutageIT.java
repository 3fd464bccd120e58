package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.HBaseServer;
import dev.openrec.testkit.HdfsServer;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stores that go away, and a second stream. */
class StreamOutageIT extends StreamTestBase {
    private int clicks;

    private interface Step {
        void run() throws Exception;
    }

    @Test
    void smallMessagesThatMeanMuchWorkDoNotFillTheHeap() throws Exception {
        String tags = IntStream.range(0, 300)
                .mapToObj(tag -> "\\\"t" + tag + "\\\"")
                .collect(Collectors.joining(",", "{\\\"tags\\\":[", "]}"));
        String dislike =
                "{\"eventId\":\"d%d\",\"userId\":\"d%d\",\"itemId\":\"j\",\"type\":\"dislike\",\"time\":\"5\",\"value\":\""
                        + tags + "\"}";
        String longTags = IntStream.range(0, 300)
                .mapToObj(tag -> "\\'" + "x".repeat(2000) + tag + "\\'")
                .collect(Collectors.joining(","));
        String large = "{'eventId':'e%d','userId':'u','itemId':'i','type':'dislike','time':'5','value':'{\\'tags\\':["
                + longTags + "]}'}";
        rig.sandbox.addHistory(
                "event/dt=1970-01-01/a",
                IntStream.range(0, 700).mapToObj(i -> dislike.formatted(i, i)).toList());
        rig.sandbox.addHistory(
                "event/dt=1970-01-01/b",
                IntStream.range(0, 400)
                        .mapToObj(i -> TestMessages.insert("event", 1, large.formatted(i)))
                        .toList());
        List<String> deletes = IntStream.range(0, 399)
                .mapToObj(i -> TestMessages.delete("event", 2, "{'eventId':'e" + i + "'}"))
                .toList();
        rig.sandbox.addHistory("event/dt=1970-01-01/c", deletes.subList(0, 200));
        rig.send("event", deletes.subList(200, 399).toArray(String[]::new));
        rig.sandbox.environment.put("JAVA_OPTS", "-Xmx112m");

        rig.start("--until-caught-up").finish().succeeded();

        assertThat(rig.clickCount()).isOne();
        assertThat(rig.redis.client().zcard("event:{d699}:null:dislike")).isEqualTo(300);
        assertThat(rig.history("event").stream().filter(line -> line.contains("DELETE")))
                .containsExactlyInAnyOrderElementsOf(deletes);
    }

    @Test
    void theStreamWaitsForRedisAndForMemoryInIt() throws Exception {
        int port = FreePorts.free();
        CommandProcess stream = running("--metrics-port", port);

        outlasts(stream, "Cannot reach Redis", rig.redis::stop, () -> {
            try {
                assertThat(StreamIT.get(port, "/health").statusCode()).isEqualTo(503);
                assertThat(rig.run("status").out()).contains("is paused", "Cannot reach Redis");
            } finally {
                rig.redis.start();
            }
        });
        outlasts(
                stream,
                "OOM command not allowed",
                () -> rig.redis.client().configSet("maxmemory", "1"),
                () -> rig.redis.client().configSet("maxmemory", "0"));

        assertThat(StreamIT.get(port, "/health").statusCode()).isEqualTo(200);
        stopsWithNothingLost(stream);
    }

    @Test
    void whatPilesUpDuringAnOutageMayBeLargerThanTheHeap() throws Exception {
        rig.sandbox.environment.put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx112m");
        CommandProcess stream = running();
        int users = 40_000;
        String filler = "x".repeat(3000);

        outlasts(stream, "OOM", () -> rig.redis.client().configSet("maxmemory", "1"), () -> {
            try {
                try (KafkaProducer<byte[], byte[]> compressing =
                        rig.kafka.producer(Map.of("compression.type", "zstd"))) {
                    byte[] huge = TestMessages.insert("user", 1, "{'id':'huge','name':'" + "x".repeat(400_000) + "'}")
                            .getBytes(UTF_8);
                    for (int i = 0; i < 300; i++) {
                        var unused = compressing.send(new ProducerRecord<>(rig.prefix + "user", 0, null, huge));
                    }
                }
                rig.kafka.send(
                        rig.prefix + "event",
                        IntStream.range(0, users)
                                .mapToObj(n -> TestMessages.insert(
                                        "event",
                                        1,
                                        "{'userId':'u%d','itemId':'j','time':'5','content':'%s'}".formatted(n, filler)))
                                .toList());
            } finally {
                rig.redis.client().configSet("maxmemory", "0");
            }
        });

        stream.await(
                () -> rig.eventCount("item:{j}") == users && rig.redis.client().dbSize() > 2L * users);
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theStreamWaitsForHdfsAndForHBase(String engine) throws Exception {
        rig.useHdfs();
        rig.useHBase();
        CommandProcess stream = running("--engine", engine);

        outlasts(stream, "hdfs://", HdfsServer.shared()::stop, HdfsServer.shared()::start);
        outlasts(stream, "HBase t", HBaseServer.shared()::stop, HBaseServer.shared()::start);

        stopsWithNothingLost(stream);
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void theStreamKeepsWhatItHasReadWhenKafkaGoesAway(String engine) throws Exception {
        CommandProcess stream = running("--engine", engine, "--set", "stream.checkpoint.ms=600000");
        click();
        stream.await(() -> rig.clickCount() == clicks);

        rig.kafka.stop();
        try {
            stream.await(() -> stream.errSoFar().contains("Paused. Cannot reach Kafka"));
            assertThat(rig.history("event")).hasSize(clicks);
            assertThat(rig.run("status").failed(1, "Cannot reach Kafka").out())
                    .contains("is paused", "at the checkpoint");
        } finally {
            rig.kafka.start();
        }
        click();

        stopsWithNothingLost(stream);
    }

    @Test
    void aRunThatIsToEndGivesUpOnAStoreInTime() throws IOException {
        rig.catchUp("--redis", "127.0.0.1:" + FreePorts.free()).failed(1, "Cannot reach Redis", "Gave up after 0 s");

        rig.catchUp("--redis", "redis://nobody:wrong@127.0.0.1:" + rig.redis.port())
                .failed(1, "WRONGPASS");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondCopyExitsAndAFrozenFirstOneYields(boolean onHdfs) throws Exception {
        if (onHdfs) {
            rig.useHdfs();
        }
        CommandProcess first = running();
        Path otherState = rig.sandbox.folder.resolve("other state");
        rig.catchUp().failed(1, "Another stream is running", "process " + first.pid());
        rig.catchUp("--state", otherState).failed(1, "Another stream is running", "process " + first.pid());
        click();
        first.await(() -> rig.kafka.committedBy(rig.group()) == clicks);

        first.signal("STOP");
        click();
        rig.catchUp("--state", otherState).succeeded();
        assertThat(rig.clickCount()).isEqualTo(clicks);
        Map<String, String> written = rig.redis.strings("[fo]*");
        List<String> history = rig.history("event");
        click();
        first.signal("CONT");

        first.finish().failed(1, "has lost its lease");
        assertThat(rig.redis.strings("[fo]*")).isEqualTo(written);
        assertThat(rig.history("event")).isEqualTo(history);
    }

    private CommandProcess running(Object... options) throws Exception {
        click();
        CommandProcess stream = rig.start(options);
        stream.await(() -> rig.clickCount() == clicks);
        return stream;
    }

    private void outlasts(CommandProcess stream, String cause, Step fail, Step mend) throws Exception {
        int from = stream.errSoFar().length();
        fail.run();
        try {
            click();
            stream.await(() -> stream.errSoFar().substring(from).matches("(?s).*Paused[^\n]*" + cause + ".*"));
            click();
        } finally {
            mend.run();
        }
        stream.await(() -> stream.errSoFar().substring(from).contains("Resumed") && rig.clickCount() == clicks);
    }

    private void stopsWithNothingLost(CommandProcess stream) throws Exception {
        stream.await(() -> rig.clickCount() == clicks);
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err()).doesNotContain("Exception");
        rig.catchUp().succeeded();
        assertThat(new HashSet<>(rig.history("event"))).containsExactlyInAnyOrder(rig.clicks(0, clicks));
        rig.assertServesItsHistory();
    }

    private void click() throws Exception {
        rig.send("event", rig.clicks(clicks, clicks + 5));
        clicks += 5;
    }
}
