package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.stores.files.StoredJson;
import dev.openrec.testkit.Messages;
import dev.openrec.testkit.RedisServer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
import redis.clients.jedis.Jedis;

class FencedWriterIT {
    private static final long NOW = 1_790_000_000;
    private static final long REVISION = (NOW - 600) * 1000;
    private static final String SNAPSHOT = "feature:user:{u}";
    private static final String CLICKS = "event:{u}:home:click";

    private final List<Outcome> outcomes = new ArrayList<>();
    private Fence fence = Fence.at(Instant.ofEpochSecond(NOW), Optional.empty());
    private RedisServer server;
    private Jedis redis;

    @BeforeEach
    void emptyRedis() throws Exception {
        server = RedisServer.empty();
        redis = server.client();
    }

    static Stream<Arguments> storedSnapshots() {
        return Stream.of(
                Arguments.of("{\"revision\":" + (REVISION + 1) + ",\"asOfTime\":1}", Outcome.SUPERSEDED),
                Arguments.of("{\"revision\":" + REVISION + ",\"asOfTime\":" + NOW + "}", Outcome.WRITTEN),
                Arguments.of("{\"features\":{}, \"asOfTime\": " + (NOW - 599) + "}", Outcome.SUPERSEDED),
                Arguments.of("{\"asOfTime\":" + (NOW + 3600) + "}", Outcome.SUPERSEDED),
                Arguments.of("{\"asOfTime\":" + (NOW - 600) + "}", Outcome.WRITTEN),
                Arguments.of("{\"asOfTime\":" + NOW * 1000 + "}", Outcome.WRITTEN),
                Arguments.of("{\"revision\":" + REVISION * 1000 + "}", Outcome.WRITTEN),
                Arguments.of("{\"id\":\"" + "x".repeat(487) + "\",\"asOfTime\":" + NOW + "}", Outcome.SUPERSEDED),
                Arguments.of("garbage", Outcome.WRITTEN));
    }

    @ParameterizedTest
    @MethodSource("storedSnapshots")
    void aSnapshotAndItsUsersSetsAreWrittenOnlyOverWhatIsNotNewer(String stored, Outcome expected) {
        redis.set(SNAPSHOT, stored);

        write(writer -> {
            writer.eventSet(List.of(new SetMember("u", CLICKS, "i", 5L)).iterator(), outcomes::add);
            writer.snapshot(new Entity(EntityKind.USER, "u"), () -> "{\"a\":1}".getBytes(UTF_8), outcomes::add);
        });

        boolean written = expected == Outcome.WRITTEN;
        assertThat(outcomes).containsExactly(expected, expected);
        assertThat(redis.get(SNAPSHOT)).isEqualTo(written ? "{\"revision\":" + REVISION + ",\"a\":1}" : stored);
        assertThat(redis.exists(CLICKS)).isEqualTo(written);
    }

    @Test
    void besideAnotherJobAnExistingSetIsLeftAndAMissingOneIsWrittenWhole() {
        fence = fence.besideAnotherJob();
        redis.zadd(CLICKS, 1, "theirs");

        write(writer -> {
            for (String key : List.of(CLICKS, "event:{u}:home:buy")) {
                writer.eventSet(
                        LongStream.range(0, 1234)
                                .mapToObj(i -> new SetMember("u", key, "i" + i, i))
                                .iterator(),
                        outcomes::add);
            }
        });

        assertThat(outcomes).containsExactly(Outcome.LEFT_TO_OTHER_JOB, Outcome.WRITTEN);
        assertThat(server.sortedSet(CLICKS)).containsOnlyKeys("theirs");
        assertThat(redis.zcard("event:{u}:home:buy")).isEqualTo(1234);
    }

    @ParameterizedTest
    @CsvSource({"4:1,WRITTEN", "5:0,WRITTEN", "junk,WRITTEN", "5:1,SUPERSEDED", "6:0,SUPERSEDED"})
    void anItemGoesInOnlyIfRedisHasNoLaterVersion(String stored, Outcome expected) throws Rejection {
        redis.set("mutation:item:{i}", stored);
        redis.zadd("new:{old}", 1, "i");
        Message item = Message.parse(
                Messages.insert("item", 5, "{'id':'i','scene':'home'}").getBytes(UTF_8), EntityType.ITEM);

        write(writer -> {
            writer.profile(item, List.of("old"), outcomes::add);
            writer.addNewItem((Mutation.OfProfile) item.mutation(), "home", outcomes::add);
        });

        assertThat(outcomes).containsExactly(expected, expected);
        assertThat(server.keys("[in]*"))
                .isEqualTo(expected == Outcome.WRITTEN ? Set.of("item:{i}", "new:{home}") : Set.of("new:{old}"));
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

        write(writer -> writer.trimNewItems("home", new NewItems(2)));

        assertThat(server.sortedSet("new:{home}")).containsOnlyKeys("their-oldest", "their-newest", "i11998", "i11999");
    }

    @Test
    void aKeyOfTheWrongTypeIsNamedAndTheRestIsWritten() {
        redis.set("event:{u}:home:7", "not a set");

        write(writer -> {
            IntStream.range(0, 20)
                    .forEach(i -> writer.eventSet(
                            List.of(new SetMember("u", "event:{u}:home:" + i, "i", 1L))
                                    .iterator(),
                            outcomes::add));
            writer.flush();
            assertThat(writer.wrongTypeKeys()).containsExactly("event:{u}:home:7");
        });

        assertThat(outcomes).containsOnlyOnce(Outcome.WRONG_TYPE);
        assertThat(server.keys("event:*")).hasSize(20);
    }

    @ParameterizedTest
    @CsvSource({
        "1700000000000000:0,1700000060000,WRITTEN", "1700000000000000:0,1699999999999,SUPERSEDED",
        "1700000000000000000:0,1700000060000,WRITTEN", "1700000000000000000:0,1699999999999,SUPERSEDED",
        "1700000060:1,1700000000000,SUPERSEDED", "-1:1,1,WRITTEN"
    })
    void aStoredVersionIsReadInTheUnitThatItsSizeShows(String stored, long occurredAt, Outcome expected)
            throws Rejection {
        redis.set("mutation:user:{u}", stored);
        Message user = user(occurredAt);

        write(writer -> writer.profile(user, List.of(), outcomes::add));

        assertThat(outcomes).containsExactly(expected);
    }

    @Test
    void aWithdrawnVersionIsReplacedWhateverItsTieKeySays() throws Rejection {
        redis.mset("mutation:user:{u}", "1700000000007:0", "openrec:tie:user:{u}", "" + Long.MAX_VALUE);
        Message user = user(5);

        write(writer -> {
            writer.profile(user, List.of(), Set.of(7L, 1_700_000_000_008L), outcomes::add);
            writer.profile(user, List.of(), Set.of(7L, 1_700_000_000_007L), outcomes::add);
        });

        assertThat(outcomes).containsExactly(Outcome.SUPERSEDED, Outcome.WRITTEN);
        assertThat(redis.get("mutation:user:{u}")).isEqualTo("5:0");
    }

    @ParameterizedTest
    @CsvSource({"1,SUPERSEDED", "0,WRITTEN"})
    void aProfileThatHasLostItsVersionStaysWhileAStreamIsAheadOfHistory(long ahead, Outcome expected) throws Rejection {
        leaveReceipt(redis, REVISION + ahead);
        redis.set("user:{u}", "{\"id\":\"u\",\"name\":\"newer\"}");
        Message user = user(5);

        write(writer -> writer.profile(user, List.of(), outcomes::add));

        assertThat(outcomes).containsExactly(expected);
    }

    @Test
    void nothingIsWrittenInPlaceOfAnEvictedKeyWhileAStreamIsAheadOfHistory() throws Exception {
        Message user = user(5);
        List<Consumer<FencedWriter>> writes = List.of(
                writer -> writer.profile(user, List.of(), outcomes::add),
                writer -> writer.eventSet(
                        List.of(new SetMember("u", CLICKS, "i", 5L)).iterator(), outcomes::add),
                writer -> writer.snapshot(
                        new Entity(EntityKind.USER, "u"), () -> "{\"a\":1}".getBytes(UTF_8), outcomes::add));
        try (RedisServer small = new RedisServer("maxmemory 50mb", "maxmemory-policy allkeys-lru")) {
            server = small;
            for (Consumer<FencedWriter> late : writes) {
                small.client().configResetStat();
                leaveReceipt(small.client(), REVISION + 1);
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

            leaveReceipt(small.client(), REVISION + 1);
            assertThatThrownBy(() -> write(writes.get(0))).hasMessageContaining("Start the stream");
            leaveReceipt(small.client(), REVISION);
            write(writes.get(0));
            assertThat(outcomes).containsExactly(Outcome.WRITTEN);
        }
    }

    private static Message user(long occurredAt) throws Rejection {
        return Message.parse(Messages.insert("user", occurredAt, "{'id':'u'}").getBytes(UTF_8), EntityType.USER);
    }

    private static void leaveReceipt(Jedis redis, long revision) {
        redis.set(Receipt.KEY.getBytes(UTF_8), StoredJson.write(Receipt.of(revision, true, "")));
    }

    private void write(Consumer<FencedWriter> writes) {

        try (FencedWriter writer =
                FencedWriter.writing(RedisAddress.parse(server.url()), fence, Double.POSITIVE_INFINITY)) {
            writes.accept(writer);
            writer.flush();
        }
    }
}
