package dev.openrec.integration.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.integration.support.CommandProcess;
import dev.openrec.integration.support.StreamTestBase;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.FreePorts;
import dev.openrec.testkit.TestJson;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks how the stream handles the faults of a real broker. */
class KafkaFaultsIT extends StreamTestBase {
    /** Builds each poll's records anew from a map, as OpenTelemetry's interceptor does. */
    public static final class RebuildingInterceptor implements ConsumerInterceptor<byte[], byte[]> {
        @Override
        public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
            return new ConsumerRecords<>(
                    records.partitions().stream().collect(Collectors.toMap(partition -> partition, records::records)),
                    Map.of());
        }

        @Override
        public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    @Test
    void aTruncatedLogIsReadAgainFromWhereItDiverged(@TempDir Path other) throws Exception {
        Path segment = fixture.kafka.firstSegment(fixture.prefix + "event", 0);
        fixture.sendInOrder(fixture.clicks(0, 10));
        long replicated = Files.size(segment);
        fixture.sendInOrder(fixture.clicks(10, 20));
        fixture.catchUp().succeeded();
        CommandProcess running = fixture.start();
        running.await(() -> running.errSoFar().contains("running"));
        FileUtils.copyDirectory(
                fixture.sandbox.data.toFile(),
                other.toFile(),
                file -> !file.getName().equals("_work"));

        // The broker comes back as a leader that never had the last ten records.
        running.signal("STOP");
        fixture.kafka.stop();
        try (FileChannel log = FileChannel.open(segment, StandardOpenOption.WRITE)) {
            log.truncate(replicated);
        }
        fixture.kafka.start();
        fixture.sendInOrder("{cut");
        fixture.sendInOrder(fixture.clicks(20, 35));
        running.signal("CONT");

        running.await(() -> fixture.clickCount() == 35 && fixture.isAllCommitted());
        assertThat(running.kill().err()).contains("Kafka has truncated", "again from offset 10");
        fixture.assertKeptEveryRecord();

        // A stream that was stopped at the time detects the truncation when it starts.
        fixture.sandbox.environment.put("OPENREC_DATA", other.toString());
        fixture.loseState();
        fixture.redis.client().flushAll();
        assertThat(fixture.catchUpOn("flink").succeeded().err()).contains("again from offset 10");
        assertThat(fixture.clickCount()).isEqualTo(35);
        assertThat(other.resolve("rejected")).isNotEmptyDirectory();
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void anOpenTransactionCountsAsLagAndIsReported(String engine) throws Exception {
        int port = FreePorts.free();
        try (KafkaProducer<byte[], byte[]> producer =
                fixture.kafka.producer(Map.of("transactional.id", fixture.prefix, "transaction.timeout.ms", 600_000))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(
                            fixture.prefix + "event", 0, null, fixture.clicks(0, 1)[0].getBytes(UTF_8)))
                    .get();
            fixture.sendInOrder(fixture.clicks(1, 50));
            CommandProcess stream = fixture.start("--engine", engine, "--metrics-port", port);
            String cause = "An open transaction at offset 0 of " + fixture.prefix + "event-0";

            stream.await(() -> fixture.run("status --check").out().contains(cause));
            assertThat(fixture.run("status --check --max-lag 10").foundFaults().out())
                    .contains("The lag is 50")
                    .containsOnlyOnce(cause);
            assertThat(StreamIT.get(port, "/health"))
                    .matches(health ->
                            health.statusCode() == 503 && health.body().contains(cause));
            assertThat(StreamIT.get(port, "/metrics").body()).contains("openrec_stream_lag 50.0");
            assertThat(stream.errSoFar()).containsOnlyOnce(cause);

            producer.commitTransaction();
            stream.await(() -> fixture.clickCount() == 50
                    && fixture.run("status --check --max-lag 0").status() == 0);
            assertThat(StreamIT.get(port, "/health").statusCode()).isEqualTo(200);
        }
    }

    @Test
    @Timeout(180)
    void anInterceptorThatBuildsTheRecordsAnewLosesNone() throws Exception {
        try (KafkaProducer<byte[], byte[]> producer =
                fixture.kafka.producer(Map.of("transactional.id", fixture.prefix))) {
            producer.initTransactions();
            producer.beginTransaction();
            for (String click : fixture.clicks(0, 100)) {
                var unused =
                        producer.send(new ProducerRecord<>(fixture.prefix + "event", 0, null, click.getBytes(UTF_8)));
            }
            producer.commitTransaction();
        }

        // The last offset belongs to the transaction's marker, which the consumer never returns as a record.
        Await.until(() ->
                fixture.catchUp("--set", "kafka.client.interceptor.classes=" + RebuildingInterceptor.class.getName())
                                        .status()
                                == 0
                        && fixture.kafka.committedBy(fixture.group()) == 101);

        assertThat(fixture.clickCount()).isEqualTo(100);
    }

    @Test
    void aTopicThatGainsAnIdIsNotMistakenForARecreatedOne() throws Exception {
        fixture.send("event", fixture.clicks(0, 5));
        fixture.catchUp().succeeded();
        Path checkpoint = fixture.sandbox.data.resolve("stream-checkpoint.json");
        String withIds = Files.readString(checkpoint);
        Files.writeString(checkpoint, withIds.replaceAll("(?<=\"topicId\":\")[^\"]+", Uuid.ZERO_UUID.toString()));
        fixture.loseState();
        fixture.send("event", fixture.clicks(5, 8));

        fixture.catchUp().succeeded();

        assertThat(fixture.clickCount()).isEqualTo(8);
        assertThat(TestJson.parse(Files.readString(checkpoint)).findValuesAsText("topicId"))
                .containsExactlyInAnyOrderElementsOf(TestJson.parse(withIds).findValuesAsText("topicId"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aDeletedTopicPausesTheStream(String engine) throws Exception {

        CommandProcess stream = fixture.start("--engine", engine);
        fixture.send("event", fixture.clicks(0, 2));
        stream.await(() -> fixture.clickCount() == 2 && fixture.isAllCommitted());

        fixture.kafka
                .admin()
                .deleteTopics(List.of(fixture.prefix + "user"))
                .all()
                .get();

        stream.await(() -> fixture.run("status --set kafka.user.topic=").out().contains("does not know the topic"));
        stream.signal("TERM");
        assertThat(stream.finish().succeeded().err()).contains("Paused.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"light", "flink"})
    void aCompactedEventTopicIsRefusedUntilTheLossIsAccepted(String engine) throws Exception {
        fixture.send("event", fixture.clicks(0, 2));
        fixture.kafka.configure(fixture.prefix + "user", "cleanup.policy", "compact");
        fixture.kafka.configure(fixture.prefix + "event", "cleanup.policy", "compact");

        fixture.catchUpOn(engine).failed(1, fixture.prefix + "event\" is compacted", "cleanup.policy", "--accept-loss");
        assertThat(fixture.clickCount()).isZero();

        fixture.catchUpOn(engine, "--accept-loss").succeeded();
        fixture.send("event", fixture.clicks(2, 3));
        fixture.catchUp().succeeded();
        assertThat(fixture.clickCount()).isEqualTo(3);
    }

    @Test
    void aBurstOfRejectedRecordsFailsTheStatusCheckForAnHour() throws Exception {
        fixture.send("event", IntStream.range(0, 99).mapToObj(n -> "{cut" + n).toArray(String[]::new));
        fixture.catchUp().succeeded();
        fixture.run("status --check").succeeded();

        fixture.send("event", "{the hundredth");
        fixture.catchUp().succeeded();
        assertThat(fixture.run("status --check").foundFaults().out())
                .contains("100 of the last hour's 100 records were rejected");
        fixture.run("status --check --max-rejected 100").succeeded();
        fixture.sandbox.clock += 3720;
        fixture.sandbox.run("status --check --max-age 2h").succeeded();

        fixture.send("event", fixture.clicks(0, 9900));
        fixture.catchUp().succeeded();
        fixture.run("status --check").succeeded();
    }
}
