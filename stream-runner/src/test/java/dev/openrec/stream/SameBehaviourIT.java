package dev.openrec.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.serving.EntityRow;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.Write;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.hbase.HBaseRowStore;
import dev.openrec.stores.hbase.RowStore;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stores.redis.Origin;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stores.redis.ServingStore;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.fake.FakeArchive;
import dev.openrec.stream.fake.FakeBroker;
import dev.openrec.stream.fake.FakeKeyValues;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FakeRows;
import dev.openrec.stream.fake.Faults;
import dev.openrec.stream.fake.Notes;
import dev.openrec.stream.source.KafkaAddress;
import dev.openrec.stream.source.KafkaTopics;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.KeyValues;
import dev.openrec.stream.state.RocksState;
import dev.openrec.testkit.Await;
import dev.openrec.testkit.HBaseServer;
import dev.openrec.testkit.HdfsServer;
import dev.openrec.testkit.Json;
import dev.openrec.testkit.KafkaServer;
import dev.openrec.testkit.Messages;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.Served;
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

/** Holds the simulation's fakes and the real stores to the same behaviour. */
class SameBehaviourIT {
    private static final Entity USER = new Entity(EntityKind.USER, "u");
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
        try (RocksState real = kind == Kind.REAL ? RocksState.open(folder, new Notes()) : null) {
            KeyValues state = real != null ? real : new FakeKeyValues(Faults.NONE);
            state.commit(Stream.of(1, 2, 127, 200, 250)
                    .map(key -> new KeyValues.Entry(key(key), new byte[0]))
                    .toList());
            state.commit(List.of(new KeyValues.Entry(key(2), null), new KeyValues.Entry(key(127), key(7))));

            assertThat(state.entries(key(1), key(250), 9))
                    .map(KeyValues.Entry::key)
                    .containsExactly(key(1), key(127), key(200));
            assertThat(state.entries(key(2), key(255), 2))
                    .map(KeyValues.Entry::key)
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
        try (RocksState state = RocksState.open(folder, new Notes())) {
            state.commit(keys.stream().map(key -> new KeyValues.Entry(key, key)).toList());
            assertThat(state.get(last)).isEqualTo(last);
            assertThat(state.get(key(9))).isNull();
            state.commit(keys.stream()
                    .skip(1)
                    .map(key -> new KeyValues.Entry(key, key == last ? key(7) : null))
                    .toList());
            assertThat(state.get(keys.get(1))).isNull();
            assertThat(state.entries(new byte[0], key(9), 9))
                    .map(KeyValues.Entry::value)
                    .containsExactly(keys.get(0), key(7));
            state.awaitDurable();
        }
        try (RocksState state = RocksState.open(folder, new Notes())) {
            assertThat(state.entries(new byte[0], key(9), 9))
                    .map(KeyValues.Entry::key)
                    .containsExactly(keys.get(0), last);
        }
    }

    @ParameterizedTest
    @EnumSource
    void redisTakesWritesInOrderAndNeverAnOlderProfile(Kind kind) throws Exception {
        Redis redis = new Redis(kind);
        List<Write> writes = new ArrayList<>();
        for (String item : List.of("a:1:home", "b:1:home", "c:1:home", "d:2:home", "d:1:old", "b:2:sale")) {
            String[] parts = item.split(":", -1);
            Message message = Message.parse(
                    bytes(Messages.insert(
                            "item", Long.parseLong(parts[1]), "{'id':'" + parts[0] + "','scene':'" + parts[2] + "'}")),
                    EntityType.ITEM);
            writes.add(Write.OfProfile.of(message, parts[2].equals("home") ? List.of() : List.of("home")));
            writes.add(new Write.OfNewItem((Mutation.OfProfile) message.mutation(), parts[2]));
        }
        writes.addAll(List.of(
                new Write.OfTrim("home", new NewItems(2)),
                new Write.OfTrim("sale", new NewItems(0)),
                Write.OfProfile.of(
                        Message.parse(bytes(Messages.delete("item", 1, "{'id':'a'}")), EntityType.ITEM), List.of()),
                writes.get(0),
                new Write.OfMember("event:x", "kept", 5L),
                new Write.OfMember("event:y", "gone", 5L),
                new Write.OfMember("event:y", "gone", null),
                new Write.OfSnapshot(USER, SNAPSHOT)));

        try (ServingStore store = redis.open()) {
            assertThat(store.hasSnapshotThat(Snapshot::isStamped)).isFalse();
            store.write(writes, Receipt.of(7, true, "s"));
            assertThat(store.hasSnapshotThat(Snapshot::isStamped)).isTrue();
            assertThat(store.receipt()).contains(Receipt.of(7, true, "s"));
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
                .containsEntry("item:{d}", Json.quoted("{'id':'d','scene':'home'}"));
        assertThat(redis.served().strings().get("feature:user:{u}")).startsWith("{\"revision\":7,\"entityType\"");
    }

    @ParameterizedTest
    @EnumSource
    void redisRefusesAWriterOnceItWasFlushedOrTakenOver(Kind kind) throws Exception {
        Redis redis = new Redis(kind);
        List<Write> snapshot = List.of(new Write.OfSnapshot(USER, SNAPSHOT));
        try (ServingStore first = redis.open()) {
            first.write(List.of(), Receipt.of(1, true, ""));
            redis.announceBatchJob();
            first.checkIntact();
            assertThat(first.write(snapshot, Receipt.of(1, true, ""))).isFalse();
            assertThat(first.write(List.of(), Receipt.of(1, true, ""))).isTrue();
            try (ServingStore second = redis.open()) {
                second.write(List.of(), Receipt.of(2, true, ""));
                assertThatThrownBy(() -> first.write(snapshot, Receipt.of(3, true, "")))
                        .isInstanceOf(OutageException.class);
                assertThat(redis.served().strings()).isEmpty();

                redis.flush();
                assertThatThrownBy(second::checkIntact).isInstanceOf(OutageException.class);
                assertThatThrownBy(() -> second.write(snapshot, Receipt.of(4, true, "")))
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
        try (RowStore store = server != null
                ? new HBaseRowStore(new HBaseAddress(server.quorum(), "/hbase", prefix), Duration.ofMinutes(1))
                : new FakeRows(Faults.NONE)) {
            assertThat(store.createMissingTables()).isTrue();
            assertThat(store.createMissingTables()).isFalse();
            String longest = "k".repeat(HBaseRowStore.MAX_KEY_BYTES);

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
            assertThat(store instanceof FakeRows fake ? fake.rows(EntityType.USER) : server.rows(prefix + "user"))
                    .isEqualTo(Map.of("a", "5", "c", "5", "d", "6", longest, "6"));
        }
    }

    @ParameterizedTest
    @EnumSource
    void topicsDeliverFromTheAssignedOffsetWhileTheyHaveIt(Kind kind) throws Exception {
        FakeBroker fake = new FakeBroker(Faults.NONE, new Random(1));
        KafkaServer real = kind == Kind.REAL ? KafkaServer.shared() : null;
        Partition events = new Partition((real != null ? real.newTopics(1) : "") + "event", 0);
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

        try (Topics topics = real != null
                ? new KafkaTopics(
                        new KafkaAddress(real.address(), Map.of(EntityType.EVENT, events.topic()), "same", Map.of()))
                : fake.connect()) {
            Topics.Range range = topics.ranges().stream()
                    .filter(some -> some.partition().equals(events))
                    .findAny()
                    .orElseThrow();
            assertThat(List.of(range.start(), range.end())).containsExactly(2L, 5L);

            topics.assign(List.of(new Position(events, range.topicId(), 3)));
            List<Topics.Delivery> read = new ArrayList<>();
            Await.until(() -> {
                Topics.Poll poll = topics.poll(Duration.ofMillis(50));
                read.addAll(poll.deliveries());
                return poll.next().equals(Map.of(events, new Topics.EpochOffset(5, 0)));
            });
            assertThat(read.stream().map(Topics.Delivery::value)).containsExactly(key(3), null);
            assertThat(read.stream().map(Topics.Delivery::offset)).containsExactly(3L, 4L);

            topics.commit(List.of(new Position(events, range.topicId(), 4)));
            assertThat(real != null ? real.committedBy("same") : fake.committed.get(events))
                    .isEqualTo(4);

            topics.assign(List.of(new Position(events, range.topicId(), 1)));
            assertThatThrownBy(() -> Await.until(() ->
                            !topics.poll(Duration.ofMillis(50)).deliveries().isEmpty()))
                    .isInstanceOf(OutageException.class);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"fake", "disk", "hdfs"})
    void theDataFolderGivesBackWhatItWasGiven(String kind) throws Exception {
        Location root = Location.parse(kind.equals("hdfs") ? HdfsServer.shared().newFolder() : folder.toString());
        try (FolderArchive real = new FolderArchive(new DataFolder(root), "", files -> {}, new Notes())) {
            Archive archive = kind.equals("fake") ? new FakeArchive(Faults.NONE) : real;
            archive.holdLease();
            assertThat(archive.listHistory(Archive.OnLoss.FAIL, file -> false).files())
                    .isEmpty();
            assertThat(archive.append(new Arrivals())).isEmpty();
            assertThat(archive.checkpoint()).isEmpty();
            assertThat(archive.mark()).isEmpty();

            List<HistoryFile> all = new ArrayList<>();
            for (int round = 1; round <= 4; round++) {
                byte[] line = bytes(Messages.event("e" + round, "u", "i", "click", 86_400));
                Arrivals arrivals = new Arrivals();
                arrivals.add(Message.parse(line, EntityType.EVENT), Instant.EPOCH);
                List<HistoryFile> written = archive.append(arrivals);
                all.addAll(written);
                Instant now = Instant.ofEpochMilli(round);
                Checkpoint checkpoint = Checkpoint.NONE.next(
                        now,
                        true,
                        3,
                        List.of(new Position(new Partition("t", 1), "id", round)),
                        1,
                        Map.of(),
                        List.of());
                archive.record(checkpoint);
                archive.moveMark(now);

                assertThat(written)
                        .singleElement()
                        .matches(file -> file.path().startsWith("event/dt=1970-01-02/part-"));
                assertThat(archive.recentChanges()).isSubsetOf(all);
                try (MessageReader reader = archive.opener(written.get(0)).open()) {
                    assertThat(reader.next().line()).isEqualTo(line);
                    assertThat(reader.next()).isNull();
                }
                assertThat(archive.checkpoint()).contains(checkpoint);
                assertThat(archive.mark()).contains(now);
            }
            assertThat(archive.listHistory(Archive.OnLoss.FAIL, file -> false).files())
                    .containsExactlyInAnyOrderElementsOf(all);
            assertThat(archive.seedWithin(all)).isEmpty();
        }
    }

    private final class Redis {
        private final FakeRedis fake = new FakeRedis(Faults.NONE);
        private final RedisServer real;

        Redis(Kind kind) throws Exception {
            real = kind == Kind.REAL ? RedisServer.empty() : null;
        }

        ServingStore open() {
            ServingStore store = real == null
                    ? fake.connect()
                    : new RedisServingStore(RedisAddress.parse(real.url()), origin(), false);
            store.claim();
            store.receipt();
            return store;
        }

        void announceBatchJob() {
            if (real == null) {
                fake.announceBatchJob();
            } else {
                origin().announceBatchJob();
            }
        }

        private Origin origin() {
            DataFolder data = new DataFolder(Location.of(folder.toFile()));
            return new Origin(RedisAddress.parse(real.url()), data, data.history());
        }

        Served served() {
            return real == null ? fake.served() : Served.by(real);
        }

        void flush() {
            if (real == null) {
                fake.flush();
            } else {
                real.client().flushAll();
            }
        }
    }

    private static EntityRow row(String key, String json) {
        return new EntityRow(EntityType.USER, key, json == null ? null : bytes(json));
    }

    private static byte[] key(int value) {
        return new byte[] {(byte) value};
    }

    private static byte[] bytes(String singleQuoted) {
        return Json.quoted(singleQuoted).getBytes(UTF_8);
    }
}
