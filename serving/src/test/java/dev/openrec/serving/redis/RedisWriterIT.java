package dev.openrec.serving.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.state.EntityFeatureState;
import dev.openrec.core.state.InMemoryStateCellStore;
import dev.openrec.history.files.VersionedJsonDocuments;
import dev.openrec.testkit.RedisContents;
import dev.openrec.testkit.RedisServer;
import dev.openrec.testkit.TestMessages;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

class RedisWriterIT {
    private static final long NOW = 1_790_000_000;
    private static final long REVISION = (NOW - 600) * 1000;
    private static final String SNAPSHOT = "feature:user:{u}";
    private static final String CLICKS = "event:{u}:home:click";

    private final List<WriteOutcome> outcomes = new ArrayList<>();
    private RedisRevisionFence fence = RedisRevisionFence.at(Instant.ofEpochSecond(NOW), Optional.empty());
    private RedisServer server;
    private Jedis redis;

    @BeforeEach
    void emptyRedis() throws Exception {
        server = RedisServer.empty();
        redis = server.client();
    }

    static Stream<Arguments> storedSnapshots() {
        return Stream.of(
                Arguments.of("{\"revision\":" + (REVISION + 1) + ",\"asOfTime\":1}", WriteOutcome.SUPERSEDED),
                Arguments.of("{\"revision\":" + REVISION + ",\"asOfTime\":" + NOW + "}", WriteOutcome.WRITTEN),
                Arguments.of("{\"features\":{}, \"asOfTime\": " + (NOW - 599) + "}", WriteOutcome.SUPERSEDED),
                Arguments.of("{\"asOfTime\":" + (NOW + 3600) + "}", WriteOutcome.SUPERSEDED),
                Arguments.of("{\"asOfTime\":" + (NOW - 600) + "}", WriteOutcome.WRITTEN),
                Arguments.of("{\"asOfTime\":" + NOW * 1000 + "}", WriteOutcome.WRITTEN),
                Arguments.of("{\"revision\":" + REVISION * 1000 + "}", WriteOutcome.WRITTEN),
                Arguments.of("{\"id\":\"" + "x".repeat(487) + "\",\"asOfTime\":" + NOW + "}", WriteOutcome.SUPERSEDED),
                Arguments.of("garbage", WriteOutcome.WRITTEN));
    }

    @ParameterizedTest
    @MethodSource("storedSnapshots")
    void aSnapshotAndItsUsersSetsAreWrittenOnlyOverWhatIsNotNewer(String stored, WriteOutcome expected) {
        redis.set(SNAPSHOT, stored);

        write(writer -> {
            writer.writeEventSet(
                    List.of(new EventSetMember("u", CLICKS, "i", 5L)).iterator(), outcomes::add);
            writer.write(
                    new RedisWrite.OfSnapshot(
                            new EntityRef(EntityKind.USER, "u"), "{\"a\":1}".getBytes(UTF_8), new byte[0], false),
                    outcomes::add);
        });

        boolean written = expected == WriteOutcome.WRITTEN;
        assertThat(outcomes).containsExactly(expected, expected);
        assertThat(redis.get(SNAPSHOT)).isEqualTo(written ? "{\"revision\":" + REVISION + ",\"a\":1}" : stored);
        assertThat(redis.exists(CLICKS)).isEqualTo(written);
    }

    @Test
    void besideDataProcessorAnExistingSetIsLeftAndAMissingOneIsWrittenWhole() {
        fence = fence.withDataProcessorRunning();
        redis.zadd(CLICKS, 1, "theirs");

        write(writer -> {
            for (String key : List.of(CLICKS, "event:{u}:home:buy")) {
                writer.writeEventSet(
                        LongStream.range(0, 1234)
                                .mapToObj(i -> new EventSetMember("u", key, "i" + i, i))
                                .iterator(),
                        outcomes::add);
            }
        });

        assertThat(outcomes).containsExactly(WriteOutcome.LEFT_TO_DATA_PROCESSOR, WriteOutcome.WRITTEN);
        assertThat(server.sortedSet(CLICKS)).containsOnlyKeys("theirs");
        assertThat(redis.zcard("event:{u}:home:buy")).isEqualTo(1234);
    }

    @ParameterizedTest
    @CsvSource({"4:1,WRITTEN", "5:0,WRITTEN", "junk,WRITTEN", "5:1,SUPERSEDED", "6:0,SUPERSEDED"})
    void anItemGoesInOnlyIfRedisHasNoLaterVersion(String stored, WriteOutcome expected) throws RejectionException {
        redis.set("mutation:item:{i}", stored);
        redis.zadd("new:{old}", 1, "i");
        Message item = Message.parse(
                TestMessages.insert("item", 5, "{'id':'i','scene':'home'}").getBytes(UTF_8), EntityType.ITEM);

        write(writer -> {
            writer.write(RedisWrite.OfProfile.of(item, List.of("old")), outcomes::add);
            writer.write(new RedisWrite.OfNewItem((Mutation.OfProfile) item.mutation(), "home"), outcomes::add);
        });

        assertThat(outcomes).containsExactly(expected, expected);
        assertThat(server.keys("[in]*"))
                .isEqualTo(expected == WriteOutcome.WRITTEN ? Set.of("item:{i}", "new:{home}") : Set.of("new:{old}"));
    }

    @Test
    void trimmingKeepsOurNewestAndAllThatIsNotOurs() {
        Map<String, Double> members = new HashMap<>(Map.of("their-oldest", -1.0, "their-newest", 1e9));
        List<String> versions = new ArrayList<>();
        for (int i = 0; i < 12_000; i++) {
            members.put("i" + i, (double) i);
            versions.addAll(List.of("mutation:item:{i" + i + "}", "1:0"));
        }
        redis.zadd("new:{home}", members);
        redis.mset(versions.toArray(String[]::new));

        write(writer -> writer.trimNewItems("home", new NewItemsRule(2)));

        assertThat(server.sortedSet("new:{home}")).containsOnlyKeys("their-oldest", "their-newest", "i11998", "i11999");
    }

    @Test
    void aKeyOfTheWrongTypeIsNamedAndTheRestIsWritten() {
        redis.set("event:{u}:home:7", "not a set");

        write(writer -> {
            IntStream.range(0, 20)
                    .forEach(i -> writer.writeEventSet(
                            List.of(new EventSetMember("u", "event:{u}:home:" + i, "i", 1L))
                                    .iterator(),
                            outcomes::add));
            writer.flush();
            assertThat(writer.wrongTypeKeys()).containsExactly("event:{u}:home:7");
        });

        assertThat(outcomes).containsOnlyOnce(WriteOutcome.WRONG_TYPE);
        assertThat(server.keys("event:*")).hasSize(20);
    }

    @ParameterizedTest
    @CsvSource({
        "1700000000000000:0,1700000060000,WRITTEN", "1700000000000000:0,1699999999999,SUPERSEDED",
        "1700000000000000000:0,1700000060000,WRITTEN", "1700000000000000000:0,1699999999999,SUPERSEDED",
        "1700000060:1,1700000000000,SUPERSEDED", "-1:1,1,WRITTEN"
    })
    void aStoredVersionIsReadInTheUnitThatItsSizeShows(String stored, long occurredAt, WriteOutcome expected)
            throws RejectionException {
        redis.set("mutation:user:{u}", stored);
        Message user = user(occurredAt);

        write(writer -> writer.write(RedisWrite.OfProfile.of(user, List.of()), outcomes::add));

        assertThat(outcomes).containsExactly(expected);
    }

    @Test
    void aWithdrawnVersionIsReplacedWhateverItsTieKeySays() throws RejectionException {
        redis.mset("mutation:user:{u}", "1700000000007:0", "openrec:tie:user:{u}", "" + Long.MAX_VALUE);
        Message user = user(5);

        write(writer -> {
            writer.write(
                    RedisWrite.OfProfile.of(user, List.of()).withdrawing(Set.of(7L, 1_700_000_000_008L)),
                    outcomes::add);
            writer.write(
                    RedisWrite.OfProfile.of(user, List.of()).withdrawing(Set.of(7L, 1_700_000_000_007L)),
                    outcomes::add);
        });

        assertThat(outcomes).containsExactly(WriteOutcome.SUPERSEDED, WriteOutcome.WRITTEN);
        assertThat(redis.get("mutation:user:{u}")).isEqualTo("5:0");
    }

    @ParameterizedTest
    @CsvSource({"1,SUPERSEDED", "0,WRITTEN"})
    void aProfileThatHasLostItsVersionStaysWhileAStreamIsAheadOfHistory(long ahead, WriteOutcome expected)
            throws RejectionException {
        leaveCommitMarker(redis, REVISION + ahead);
        redis.set("user:{u}", "{\"id\":\"u\",\"name\":\"newer\"}");
        Message user = user(5);

        write(writer -> writer.write(RedisWrite.OfProfile.of(user, List.of()), outcomes::add));

        assertThat(outcomes).containsExactly(expected);
    }

    @Test
    void nothingIsWrittenInPlaceOfAnEvictedKeyWhileAStreamIsAheadOfHistory() throws Exception {
        Message user = user(5);
        List<Consumer<RedisWriter>> writes = List.of(
                writer -> writer.write(RedisWrite.OfProfile.of(user, List.of()), outcomes::add),
                writer -> writer.writeEventSet(
                        List.of(new EventSetMember("u", CLICKS, "i", 5L)).iterator(), outcomes::add),
                writer -> writer.write(
                        new RedisWrite.OfSnapshot(
                                new EntityRef(EntityKind.USER, "u"), "{\"a\":1}".getBytes(UTF_8), new byte[0], false),
                        outcomes::add));
        try (RedisServer small = new RedisServer("maxmemory 50mb", "maxmemory-policy allkeys-lru")) {
            server = small;
            for (Consumer<RedisWriter> late : writes) {
                small.client().configResetStat();
                leaveCommitMarker(small.client(), REVISION + 1);
                small.client().mset("mutation:user:{u}", "9:1", SNAPSHOT, "{\"revision\":" + (REVISION + 1) + "}");

                assertThatThrownBy(() -> write(writer -> {
                            small.client().configSet("maxmemory", "1");
                            assertThat(small.client().dbSize()).isZero();
                            small.client().configSet("maxmemory", "50mb");
                            late.accept(writer);
                        }))
                        .hasMessageContaining("evicts keys");

                assertThat(small.client().dbSize()).isZero();
            }

            leaveCommitMarker(small.client(), REVISION + 1);
            assertThatThrownBy(() -> write(writes.get(0))).hasMessageContaining("Start the stream");
            leaveCommitMarker(small.client(), REVISION);
            write(writes.get(0));
            assertThat(outcomes).containsExactly(WriteOutcome.WRITTEN);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"nothing", "newer", "older", "wrong type", "data-processor"})
    void combinedWritesHaveTheResultAndTheOutcomesOfSeparateOnes(String stored) throws RejectionException {
        if (stored.equals("data-processor")) {
            fence = fence.withDataProcessorRunning();
        }
        List<Object> results = new ArrayList<>();
        RedisAddress address = RedisAddress.parse(server.url());
        for (RedisWriter opened : List.of(
                RedisWriter.fenced(address, fence, Double.POSITIVE_INFINITY), RedisWriter.restoring(address, fence))) {
            redis.flushAll();
            switch (stored) {
                case "newer" ->
                    redis.mset(
                            "feature:user:{u7}", "{\"revision\":" + (REVISION + 1) + "}", "mutation:user:{u8}", "9:1");
                case "older" -> redis.mset("feature:user:{u7}", "{\"revision\":1}", "user:{u8}", "{}");
                case "wrong type" -> redis.set("event:{u7}:home:click", "no set");
                default -> redis.zadd("event:{u7}:home:click", Map.of("gone", 1.0, "theirs", 2.0));
            }
            Map<String, WriteOutcome> byWrite = new TreeMap<>();
            try (RedisWriter writer = opened) {
                for (int n = 0; n < 250; n++) {
                    writeUser(writer, "u" + n, byWrite);
                }
                writer.flush();
                writer.wrongTypeKeys().forEach(redis::del);
                results.add(List.of(byWrite, writer.wrongTypeKeys(), RedisContents.by(server)));
            }
            assertThat(byWrite).hasSize(750);
        }
        assertThat(results.get(1)).isEqualTo(results.get(0));
    }

    @Test
    void aRestoreDoesNotTakeAnEvictedSnapshotForAMissingOne() throws Exception {
        try (RedisServer small = new RedisServer("maxmemory 50mb", "maxmemory-policy allkeys-lru")) {
            leaveCommitMarker(small.client(), REVISION + 1);
            try (RedisWriter writer = RedisWriter.restoring(RedisAddress.parse(small.url()), fence)) {
                small.client().configSet("maxmemory", "1");
                assertThat(small.client().dbSize()).isZero();
                small.client().configSet("maxmemory", "50mb");
                writeUser(writer, "u", new HashMap<>());

                assertThatThrownBy(writer::flush).hasMessageContaining("evicts keys");
                assertThat(small.client().dbSize()).isZero();
            }
        }
    }

    @Test
    void aSetThatUsersShareIsFencedByEachOfTheirSnapshots() {
        redis.set("feature:user:{u}:x}", "{\"revision\":" + (REVISION + 1) + "}");

        write(writer -> writer.writeEventSet(
                List.of(new EventSetMember("u", "event:{u}:x}:home:click", "i", 5L))
                        .iterator(),
                outcomes::add));

        assertThat(outcomes).containsExactly(WriteOutcome.SUPERSEDED);
    }

    private static void writeUser(RedisWriter writer, String id, Map<String, WriteOutcome> outcomes)
            throws RejectionException {
        String set = "event:{" + id + "}:home:click";
        writer.writeEventSet(
                List.of(new EventSetMember(id, set, "gone", null), new EventSetMember(id, set, id, 5L))
                        .iterator(),
                outcome -> outcomes.put(set, outcome));
        Message profile = Message.parse(
                TestMessages.insert("user", 5, "{'id':'" + id + "'}").getBytes(UTF_8), EntityType.USER);
        writer.write(RedisWrite.OfProfile.of(profile, List.of()), outcome -> outcomes.put(id, outcome));
        Snapshot snapshot = EntityFeatureState.open(
                        BuiltInFeatures.CATALOG, new EntityRef(EntityKind.USER, id), new InMemoryStateCellStore())
                .snapshot(new AsOfTime.Now(NOW), TilingPolicy.DEFAULT);
        writer.writeSnapshot(snapshot, outcome -> outcomes.put("snapshot " + id, outcome));
    }

    private static Message user(long occurredAt) throws RejectionException {
        return Message.parse(
                TestMessages.insert("user", occurredAt, "{'id':'u'}").getBytes(UTF_8), EntityType.USER);
    }

    private static void leaveCommitMarker(Jedis redis, long revision) {
        redis.set(
                RedisCommitMarker.KEY.getBytes(UTF_8),
                VersionedJsonDocuments.write(RedisCommitMarker.ofComplete(revision, "")));
    }

    private void write(Consumer<RedisWriter> writes) {

        try (RedisWriter writer =
                RedisWriter.fenced(RedisAddress.parse(server.url()), fence, Double.POSITIVE_INFINITY)) {
            writes.accept(writer);
            writer.flush();
        }
    }
}
