package dev.openrec.stores.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.Rejection;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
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
    void aRefusedWriteInTheMiddleOfAPipelineIsAnErrorThatNamesItsKey() {
        redis.set("event:{u}:home:7", "not a set");

        assertThatThrownBy(() -> write(writer -> IntStream.range(0, 20)
                        .forEach(i -> writer.eventSet(
                                List.of(new SetMember("u", "event:{u}:home:" + i, "i", 1L))
                                        .iterator(),
                                outcomes::add))))
                .isInstanceOf(OpenrecException.class)
                .hasMessageContaining("event:{u}:home:7")
                .hasMessageContaining("WRONGTYPE");
    }

    private void write(Consumer<FencedWriter> writes) {

        try (FencedWriter writer =
                FencedWriter.writing(RedisAddress.parse(server.url()), fence, Double.POSITIVE_INFINITY)) {
            writes.accept(writer);
            writer.flush();
        }
    }
}
