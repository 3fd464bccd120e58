package dev.openrec.recall.live;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisWrite;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.core.store.StateKeyPrefix;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.runner.LightEngineBackends;
import dev.openrec.runner.LightEngineSupervisor;
import dev.openrec.runner.fake.FakeStandbyStates;
import dev.openrec.runner.fake.FakeStateStore;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.DurableKeyValueStore;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import org.junit.jupiter.api.Test;

/** Tests when users' lists are published. The fake clock moves 50 ms with each step of the stream. */
class RecommendationTimingTest {
    private static final long START = 1_790_000_000;
    private static final int SECOND = 20;

    private final FakeClock clock = new FakeClock(START);
    private final FakeStateStore state = new FakeStateStore(FaultInjector.NONE);
    private final FakeKafkaBroker kafka = new FakeKafkaBroker(FaultInjector.NONE, new Random(1));
    private final FakeRedis redis = new FakeRedis(FaultInjector.NONE);
    private final FakeDataFolder folder = new FakeDataFolder(FaultInjector.NONE);
    private final FakeRecommendationTable hbase = new FakeRecommendationTable(FaultInjector.NONE);
    private final FakeRecallModelSource models = new FakeRecallModelSource(new Random(1));
    private final StreamMetrics metrics = new StreamMetrics(clock.instant());
    private final RecordingProgress progress = new RecordingProgress();
    private UserRecommendationSettings rules = UserRecommendationSettings.DEFAULT.withSize(2);

    @Test
    void underSteadyTrafficEachClickShowsWithinASecond() {
        stream(30, step -> {
            assertThat(listOf("u").at("/counts/click").asInt()).isGreaterThan(step - SECOND);
            click("e" + step, "u", "p1");
        });
    }

    @Test
    void aDeletedItemLeavesTheListsOfIdleUsersAndOnlyThoseAreWrittenAgain() {
        String best = bestNeighbourOf("p1");
        click("1", "u", "p1");
        send(TestMessages.event("2", "other", "x", "click", START).replace("home", "elsewhere"));

        stream(5, step -> {
            if (step == SECOND) {
                assertThat(listOf("u").findValuesAsText("item")).startsWith(best);
                kafka.send(
                        EntityType.ITEM,
                        0,
                        0,
                        TestMessages.delete("item", 1, "{'id':'" + best + "'}").getBytes(UTF_8));
            } else if (step == 2 * SECOND) {
                assertThat(listOf("u").findValuesAsText("item")).hasSize(2).doesNotContain(best);
                kafka.send(
                        EntityType.ITEM,
                        0,
                        0,
                        TestMessages.insert("item", 2, "{'id':'" + best + "'}").getBytes(UTF_8));
            }
        });

        assertThat(listOf("u").findValuesAsText("item")).startsWith(best);
        assertThat(metrics.get(StreamMetrics.Counter.RECALL_USERS_WRITTEN)).isEqualTo(4);
    }

    @Test
    void aNewBuildReachesIdleUsers() {
        click("1", "u", "p1");
        String before = bestNeighbourOf("p1");

        stream(2, step -> {
            if (step == SECOND) {
                models.build(new Random(2));
            }
        });

        assertThat(listOf("u").findValuesAsText("item")).startsWith(bestNeighbourOf("p1"));
        assertThat(bestNeighbourOf("p1")).isNotEqualTo(before);
    }

    @Test
    void listsGoAtTheirExpiryAndTheStateBehindThemAWindowLater() {
        click("1", "u", "p1");

        stream(2500, step -> {
            if (step == SECOND) {
                assertThat(listsOf("u").ttlSeconds()).isEqualTo(1800);
            } else if (step == 1799 * SECOND || step == 1862 * SECOND) {
                assertThat(hbase.documents()).hasSize(step < 1800 * SECOND ? 1 : 0);
                assertThat(recallRecords()).isNotEmpty();
            }
        });

        assertThat(recallRecords()).isEmpty();
        assertThat(metrics.get(StreamMetrics.Counter.RECALL_USERS_WRITTEN)).isEqualTo(3);
    }

    @Test
    void anActionFarAheadOfTheClockWaitsAndHoldsNoOtherUp() {
        send(TestMessages.event("ahead", "u", "p2", "click", START + 400));
        send(TestMessages.event("alone", "early", "p2", "click", START + 400));
        click("now", "u", "p1");

        stream(162, step -> {
            if (step == SECOND || step == 99 * SECOND) {
                assertThat(listOf("u").path("recent").toString()).isEqualTo("[\"p1:click\"]");
                assertThat(listOf("early")).isEmpty();
            }
        });

        assertThat(listOf("u").path("recent").toString()).isEqualTo("[\"p1:click\",\"p2:click\"]");
        assertThat(listOf("early").path("asOf").asLong()).isEqualTo(START + 400);
    }

    @Test
    void retractingTheLatestActionBringsTheExpiryForward() {
        send(TestMessages.event("old", "u", "p1", "click", START - 1790));
        click("new", "u", "p2");

        stream(72, step -> {
            if (step == SECOND) {
                send(TestMessages.delete("event", START * 1000 + 1, "{'eventId':'new'}"));
            } else if (step == 2 * SECOND) {
                assertThat(hbase.documents()).singleElement().asString().contains("\"expiresAt\":" + (START + 10));
            }
        });

        assertThat(hbase.documents()).isEmpty();
    }

    @Test
    void anOldDumpOfRedisBringsNoRetractedListBack() {
        click("1", "u", "p1");
        stream(1, step -> {});
        FakeRedis.Dump dump = redis.dump();
        send(TestMessages.delete("event", START * 1000 + 1, "{'eventId':'1'}"));
        stream(70, step -> {});
        redis.restore(dump);
        assertThat(listOf("u")).isNotEmpty();

        stream(1, step -> {});

        assertThat(listOf("u")).isEmpty();
    }

    @Test
    void aPurchaseThatArrivesDaysLateLeavesTheListAtOnce() {
        String best = bestNeighbourOf("p1");
        click("1", "u", "p1");

        stream(2, step -> {
            if (step == SECOND) {
                assertThat(listOf("u").findValuesAsText("item")).contains(best);
                send(TestMessages.event("late", "u", best, "buy", START - 1_000_000));
            }
        });

        assertThat(listOf("u").findValuesAsText("item")).doesNotContain(best);
    }

    @Test
    void turnedOffItKeepsNothingAndTurnedOnItKnowsWhatWasBoughtBefore() {
        String best = bestNeighbourOf("p1");
        send(TestMessages.event("0", "u", best, "buy", START - 1_000_000));
        click("1", "u", "p1");
        UserRecommendationSettings on = rules;
        rules = null;
        stream(1, step -> {});
        assertThat(recallRecords()).isEmpty();
        assertThat(redis.keyGroups()).isEmpty();

        rules = on;
        stream(1, step -> {});

        assertThat(listOf("u").findValuesAsText("item")).hasSize(2).doesNotContain(best);
    }

    @Test
    void anEventWithTooLongANameIsCountedAndStopsNothing() {
        stream(2, step -> {
            if (step == 5) {
                click("1", "u", "x".repeat(513));
                click("2", "u", "x".repeat(512));
            }
        });

        assertThat(listOf("u").at("/counts/click").asInt()).isOne();
        assertThat(metrics.get(StreamMetrics.Counter.RECALL_NAMES_TOO_LONG)).isOne();
    }

    private List<DurableKeyValueStore.Entry> recallRecords() {
        return state.entries(StateKeyPrefix.LISTENER_INDEX.start(), StateKeyPrefix.LISTENER_COUNTS.end(), 10);
    }

    private String bestNeighbourOf(String item) {
        return Collections.max(
                        models.built()
                                .sets()
                                .get("item-cf-i2i:{" + item + "}:home")
                                .entrySet(),
                        Map.Entry.comparingByValue())
                .getKey();
    }

    private void click(String id, String user, String item) {
        send(TestMessages.event(id, user, item, "click", clock.instant().getEpochSecond()));
    }

    private void send(String event) {
        kafka.send(EntityType.EVENT, 0, 0, event.getBytes(UTF_8));
    }

    private RedisWrite.OfKeyGroup listsOf(String user) {
        return redis.keyGroups().get("openrec:rec-keys:{" + user + "}");
    }

    private JsonNode listOf(String user) {
        RedisWrite.OfKeyGroup lists = listsOf(user);
        return TestJson.parse(
                lists == null || lists.valuesByKey().isEmpty()
                        ? "{}"
                        : new String(lists.valuesByKey().get("openrec:recs:{" + user + "}:home"), UTF_8));
    }

    private void stream(int seconds, IntConsumer beforeStep) {
        StateContentSettings settings =
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, false, 1 << 30);
        StreamOptions options = new StreamOptions(
                settings, StreamOptions.CHECKPOINT_INTERVAL, false, false, false, Duration.ZERO, Duration.ZERO);
        StreamContext context = new StreamContext(options, clock, progress, metrics);
        LightEngineBackends stores = new LightEngineBackends(
                state,
                folder,
                kafka::connect,
                redis::connect,
                null,
                rules == null
                        ? StreamPlugin.NONE
                        : new RecommendationStreamPlugin(context, rules, models, () -> hbase));
        new LightEngineSupervisor(
                        context,
                        stores,
                        FakeStandbyStates.stateSwitch(context, stores, FaultInjector.NONE),
                        clock.ticking(seconds, SECOND, beforeStep))
                .run();
    }
}
