package dev.openrec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OutageException;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.HBaseEntityRow;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.folder.DataFolder;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryLossPolicy;
import dev.openrec.history.log.RawHistoryMessageReader;
import dev.openrec.runner.fake.FakeStateStore;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.hbase.HBaseClientEntityTables;
import dev.openrec.serving.hbase.HBaseEntityTables;
import dev.openrec.serving.redis.GuardedStreamRedisStore;
import dev.openrec.serving.redis.RedisCommitMarker;
import dev.openrec.serving.redis.RedisOwnerRecord;
import dev.openrec.serving.redis.RedisOwnerRecord.OtherOwnerPolicy;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeHBaseRows;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.KafkaAddress;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.KafkaTopicConsumer;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.SourceTopic;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.HBaseServer;
import dev.openrec.testkit.HdfsServer;
import dev.openrec.testkit.KafkaServer;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the same tests against the simulation's fakes and the real stores, so that the fakes cannot drift. */
class FakeStoreContractIT {
    private static final EntityRef USER = new EntityRef(EntityKind.USER, "u");
    private static final byte[] SNAPSHOT = bytes("{'entityType':'user','entityId':'u','catalogSha256':'c'}");

    @TempDir
    Path folder;

    enum Kind {
        FAKE,
        REAL
    }

    @ParameterizedTest
    @EnumSource
    void stateKeepsKeysInUnsignedOrder(Kind kind) throws IOException {
        try (RocksDbStore real = kind == Kind.REAL ? RocksDbStore.open(folder, new RecordingProgress()) : null) {
            DurableKeyValueStore state = real != null ? real : new FakeStateStore(FaultInjector.NONE);
            state.commit(Stream.of(1, 2, 127, 200, 250)
                    .map(key -> new DurableKeyValueStore.Entry(key(key), new byte[0]))
                    .toList());
            state.commit(List.of(
                    new DurableKeyValueStore.Entry(key(2), null), new DurableKeyValueStore.Entry(key(127), key(7))));

            assertThat(state.entries(key(1), key(250), 9))
                    .map(DurableKeyValueStore.Entry::key)
                    .containsExactly(key(1), key(127), key(200));
            assertThat(state.entries(key(2), key(255), 2))
                    .map(DurableKeyValueStore.Entry::key)
                    .containsExactly(key(127), key(200));
            assertThat(Stream.of(1, 2, 127).map(key -> state.get(key(key)))).containsExactly(new byte[0], null, key(7));

            state.clear();
            assertThat(state.entries(key(0), key(255), 9)).isEmpty();
        }
    }

    @Test
    void aLargeCommitIsReadAtOnceAndIsThereAfterARestart() throws IOException {
        List<byte[]> keys = IntStream.range(0, 200_000)
                .mapToObj(i -> ByteBuffer.allocate(4).putInt(i).array())
                .toList();
        byte[] last = keys.get(keys.size() - 1);
        try (RocksDbStore state = RocksDbStore.open(folder, new RecordingProgress())) {
            state.commit(keys.stream()
                    .map(key -> new DurableKeyValueStore.Entry(key, key))
                    .toList());
            assertThat(state.get(last)).isEqualTo(last);
            assertThat(state.get(key(9))).isNull();
            state.commit(keys.stream()
                    .skip(1)
                    .map(key -> new DurableKeyValueStore.Entry(key, key == last ? key(7) : null))
                    .toList());
            assertThat(state.get(keys.get(1))).isNull();
            assertThat(state.entries(new byte[0], key(9), 9))
                    .map(DurableKeyValueStore.Entry::value)
                    .containsExactly(keys.get(0), key(7));
            state.awaitDurable();
        }
        try (RocksDbStore state = RocksDbStore.open(folder, new RecordingProgress())) {
            assertThat(state.entries(new byte[0], key(9), 9))
                    .map(DurableKeyValueStore.Entry::key)
                    .containsExactly(keys.get(0), last);
        }
    }

    @ParameterizedTest
    @EnumSource
    void redisTakesWritesInOrderAndNeverAnOlderProfile(Kind kind) throws Exception {
        Redis redis = new Redis(kind);
        List<RedisWrite> writes = new ArrayList<>();
        for (String item : List.of("a:1:home", "b:1:home", "c:1:home", "d:2:home", "d:1:old", "b:2:sale")) {
            String[] parts = item.split(":", -1);
            Message message = Message.parse(
                    bytes(TestMessages.insert(
                            "item", Long.parseLong(parts[1]), "{'id':'" + parts[0] + "','scene':'" + parts[2] + "'}")),
                    EntityType.ITEM);
            writes.add(RedisWrite.OfProfile.of(message, parts[2].equals("home") ? List.of() : List.of("home")));
            writes.add(new RedisWrite.OfNewItem((Mutation.OfProfile) message.mutation(), parts[2]));
        }
        writes.addAll(List.of(
                new RedisWrite.OfTrim("home", new NewItemsRule(2)),
                new RedisWrite.OfTrim("sale", new NewItemsRule(0)),
                RedisWrite.OfProfile.of(
                        Message.parse(bytes(TestMessages.delete("item", 1, "{'id':'a'}")), EntityType.ITEM), List.of()),
                writes.get(0),
                new RedisWrite.OfMember("event:x", "kept", 5L),
                new RedisWrite.OfMember("event:y", "gone", 5L),
                new RedisWrite.OfMember("event:y", "gone", null),
                new RedisWrite.OfSnapshot(USER, SNAPSHOT, new byte[0], false)));

        try (StreamRedisStore store = redis.open()) {
            assertThat(store.anySnapshotMatches(Snapshot::isStamped)).isFalse();
            store.write(writes, RedisCommitMarker.ofComplete(7, "s"));
            assertThat(store.anySnapshotMatches(Snapshot::isStamped)).isTrue();
            assertThat(store.readCommitMarker()).contains(RedisCommitMarker.ofComplete(7, "s"));
        }

        assertThat(redis.served().sets())
                .isEqualTo(Map.of(
                        "new:{home}",
                        Map.of("c", 0.0, "d", 0.0),
                        "new:{sale}",
                        Map.of("b", 0.0),
                        "event:x",
                        Map.of("kept", 5.0)));
        assertThat(redis.served().strings())
                .containsEntry("mutation:item:{a}", "1:1")
                .doesNotContainKey("item:{a}")
                .containsEntry("item:{d}", TestJson.quoted("{'id':'d','scene':'home'}"));
        assertThat(redis.served().strings().get("feature:user:{u}")).startsWith("{\"revision\":7,\"entityType\"");
    }

    @ParameterizedTest
    @EnumSource
    void redisRefusesAWriterOnceItWasFlushedOrTakenOver(Kind kind) throws Exception {
        Redis redis = new Redis(kind);
        List<RedisWrite> snapshot = List.of(new RedisWrite.OfSnapshot(USER, SNAPSHOT, new byte[0], false));
        try (StreamRedisStore first = redis.open()) {
            first.write(List.of(), RedisCommitMarker.ofComplete(1, ""));
            redis.announceBatchJob();
            first.checkIntact();
            assertThat(first.write(snapshot, RedisCommitMarker.ofComplete(1, "")))
                    .isFalse();
            assertThat(first.write(List.of(), RedisCommitMarker.ofComplete(1, "")))
                    .isTrue();
            try (StreamRedisStore second = redis.open()) {
                second.write(List.of(), RedisCommitMarker.ofComplete(2, ""));
                assertThatThrownBy(() -> first.write(snapshot, RedisCommitMarker.ofComplete(3, "")))
                        .isInstanceOf(OutageException.class);
                assertThat(redis.served().strings()).isEmpty();

                redis.flush();
                assertThatThrownBy(second::checkIntact).isInstanceOf(OutageException.class);
                assertThatThrownBy(() -> second.write(snapshot, RedisCommitMarker.ofComplete(4, "")))
                        .isInstanceOf(OutageException.class);
                assertThat(redis.served().strings()).isEmpty();
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void hbaseKeepsTheLaterRevision(Kind kind) throws Exception {
        HBaseServer server = kind == Kind.REAL ? HBaseServer.shared() : null;
        String prefix = server != null ? server.newPrefix() : "";
        try (HBaseEntityTables store = server != null
                ? new HBaseClientEntityTables(
                        new HBaseAddress(server.quorum(), "/hbase", prefix), Duration.ofMinutes(1))
                : new FakeHBaseRows(FaultInjector.NONE)) {
            assertThat(store.createMissingTables()).isTrue();
            assertThat(store.createMissingTables()).isFalse();
            String longest = "k".repeat(HBaseClientEntityTables.MAX_KEY_BYTES);

            store.write(
                    List.of(
                            row("a", "5"),
                            row("b", null),
                            row("c", "5"),
                            row("d", null),
                            row("e", "5"),
                            row("f", null)),
                    5);
            store.write(List.of(row("a", "4"), row("b", "4"), row("c", null)), 4);
            store.write(List.of(row("f", "same revision")), 5);
            int leftOut =
                    store.write(List.of(row("d", "6"), row("e", null), row(longest, "6"), row(longest + "k", "6")), 6);

            assertThat(leftOut).isOne();
            assertThat(store instanceof FakeHBaseRows fake ? fake.rows(EntityType.USER) : server.rows(prefix + "user"))
                    .isEqualTo(Map.of("a", "5", "c", "5", "d", "6", longest, "6"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void topicsDeliverFromTheAssignedOffsetWhileTheyHaveIt(Kind kind) throws Exception {
        FakeKafkaBroker fake = new FakeKafkaBroker(FaultInjector.NONE, new Random(1));
        KafkaServer real = kind == Kind.REAL ? KafkaServer.shared() : null;
        KafkaPartition events = new KafkaPartition((real != null ? real.newTopics(1) : "") + "event", 0);
        for (int i = 0; i < 5; i++) {
            byte[] value = i == 4 ? null : key(i);
            if (real != null) {
                real.sendRecords(
                        List.of(new ProducerRecord<>(events.topic(), 0, System.currentTimeMillis(), null, value)));
            } else {
                fake.send(EntityType.EVENT, 0, 1, value);
            }
        }
        if (real != null) {
            real.admin()
                    .deleteRecords(Map.of(new TopicPartition(events.topic(), 0), RecordsToDelete.beforeOffset(2)))
                    .all()
                    .get();
        } else {
            fake.deleteBefore(events, 2);
        }

        try (TopicConsumer topics = real != null
                ? new KafkaTopicConsumer(new KafkaAddress(
                        real.address(),
                        List.of(new SourceTopic(events.topic(), EntityType.EVENT, null)),
                        "same",
                        Map.of(),
                        null))
                : fake.connect()) {
            TopicConsumer.OffsetRange range = topics.ranges().stream()
                    .filter(some -> some.partition().equals(events))
                    .findAny()
                    .orElseThrow();
            assertThat(List.of(range.start(), range.end())).containsExactly(2L, 5L);

            topics.assign(List.of(new PartitionOffset(events, range.topicId(), 3)));
            List<TopicConsumer.TopicRecord> read = new ArrayList<>();
            Await.until(() -> {
                TopicConsumer.PollResult poll = topics.poll(Duration.ofMillis(50));
                read.addAll(poll.records());
                return poll.nextOffsets().equals(Map.of(events, new TopicConsumer.EpochOffset(5, 0)));
            });
            assertThat(read.stream().map(TopicConsumer.TopicRecord::value)).containsExactly(key(3), null);
            assertThat(read.stream().map(TopicConsumer.TopicRecord::offset)).containsExactly(3L, 4L);

            topics.commit(List.of(new PartitionOffset(events, range.topicId(), 4)));
            assertThat(real != null ? real.committedBy("same") : fake.committed.get(events))
                    .isEqualTo(4);

            topics.assign(List.of(new PartitionOffset(events, range.topicId(), 1)));
            assertThatThrownBy(() -> Await.until(
                            () -> !topics.poll(Duration.ofMillis(50)).records().isEmpty()))
                    .isInstanceOf(OutageException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fake", "disk", "hdfs"})
    void theDataFolderGivesBackWhatItWasGiven(String kind) throws Exception {
        FileLocation root =
                FileLocation.parse(kind.equals("hdfs") ? HdfsServer.shared().newFolder() : folder.toString());
        try (LeasedDataFolder real =
                new LeasedDataFolder(new DataFolder(root), "", files -> {}, new RecordingProgress())) {
            StreamDataFolder dataFolder = kind.equals("fake") ? new FakeDataFolder(FaultInjector.NONE) : real;
            dataFolder.holdLease();
            assertThat(dataFolder
                            .listHistory(HistoryLossPolicy.FAIL, file -> false)
                            .files())
                    .isEmpty();
            assertThat(dataFolder.commitFiles(dataFolder.stage(new HistoryWriteBuffer())))
                    .isEmpty();
            assertThat(dataFolder.checkpoint()).isEmpty();
            assertThat(dataFolder.durableWatermark()).isEmpty();

            List<HistoryFile> all = new ArrayList<>();
            for (int number = 1; number <= 4; number++) {
                byte[] line = bytes(TestMessages.event("e" + number, "u", "i", "click", 86_400));
                HistoryWriteBuffer buffer = new HistoryWriteBuffer();
                buffer.add(Message.parse(line, EntityType.EVENT), Instant.EPOCH);
                List<HistoryFile> written = dataFolder.commitFiles(dataFolder.stage(buffer));
                all.addAll(written);
                Instant now = Instant.ofEpochMilli(number);
                StreamOffsetCheckpoint checkpoint = StreamOffsetCheckpoint.NONE.next(
                        now,
                        true,
                        3,
                        List.of(new PartitionOffset(new KafkaPartition("t", 1), "id", number)),
                        1,
                        Map.of(),
                        List.of(),
                        0);
                dataFolder.writeCheckpoint(checkpoint);
                dataFolder.advanceWatermark(now);

                assertThat(written)
                        .singleElement()
                        .matches(file -> file.path().startsWith("event/dt=1970-01-02/part-"));
                assertThat(dataFolder.recentChanges()).isSubsetOf(all);
                try (RawHistoryMessageReader reader =
                        dataFolder.opener(written.get(0)).open()) {
                    assertThat(reader.next().line()).isEqualTo(line);
                    assertThat(reader.next()).isNull();
                }
                assertThat(dataFolder.checkpoint()).contains(checkpoint);
                assertThat(dataFolder.durableWatermark()).contains(now);
            }
            assertThat(dataFolder
                            .listHistory(HistoryLossPolicy.FAIL, file -> false)
                            .files())
                    .containsExactlyInAnyOrderElementsOf(all);
        }
    }

    private final class Redis {
        private final FakeRedis fake = new FakeRedis(FaultInjector.NONE);
        private final RedisServer real;

        Redis(Kind kind) throws Exception {
            real = kind == Kind.REAL ? RedisServer.empty() : null;
        }

        StreamRedisStore open() {
            StreamRedisStore store =
                    real == null ? fake.connect() : new GuardedStreamRedisStore(origin(), OtherOwnerPolicy.FAIL);
            store.claim(List.of(), HistoryLossPolicy.FAIL);
            store.readCommitMarker();
            return store;
        }

        void announceBatchJob() {
            if (real == null) {
                fake.announceBatchJob();
            } else {
                origin().announceBatchJob();
            }
        }

        private RedisOwnerRecord origin() {
            DataFolder data = new DataFolder(FileLocation.of(folder.toFile()));
            return new RedisOwnerRecord(RedisAddress.parse(real.url()), data, data.history());
        }

        RedisContents served() {
            return real == null ? fake.served() : RedisContents.by(real);
        }

        void flush() {
            if (real == null) {
                fake.flush();
            } else {
                real.client().flushAll();
            }
        }
    }

    private static HBaseEntityRow row(String key, String json) {
        return new HBaseEntityRow(EntityType.USER, key, json == null ? null : bytes(json));
    }

    private static byte[] key(int value) {
        return new byte[] {(byte) value};
    }

    private static byte[] bytes(String singleQuoted) {
        return TestJson.quoted(singleQuoted).getBytes(UTF_8);
    }
}
