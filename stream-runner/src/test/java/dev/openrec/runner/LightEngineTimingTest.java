package dev.openrec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.custom.CustomFeatureCompiler;
import dev.openrec.core.custom.CustomFeatureDefinitions;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.CatalogStamp;
import dev.openrec.core.feature.EventProjection;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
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
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.testkit.TestJson;
import dev.openrec.testkit.TestMessages;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tests when the light engine publishes and checkpoints, with a clock that advances 50 ms at each step. */
class LightEngineTimingTest {
    private static final long START = 1_790_000_000;
    private static final int STEPS_PER_SECOND = 20;

    private final FakeClock clock = new FakeClock(START);
    private final FakeStateStore state = new FakeStateStore(FaultInjector.NONE);
    private final FakeKafkaBroker kafka = new FakeKafkaBroker(FaultInjector.NONE, new Random(1));
    private final FakeRedis redis = new FakeRedis(FaultInjector.NONE);
    private final FakeDataFolder folder = new FakeDataFolder(FaultInjector.NONE);
    private final RecordingProgress notes = new RecordingProgress();

    @Test
    void underSteadyTrafficSnapshotsLagUnderASecondAndHistoryUnderThirtyInFewFiles() {
        stream(100, step -> {
            assertThat(eventCount()).isGreaterThan(step - STEPS_PER_SECOND);
            assertThat(folder.lines("event").size()).isGreaterThan(step - 30 * STEPS_PER_SECOND);
            send("e" + step, START);
        });

        assertThat(folder.allFiles()).hasSizeLessThanOrEqualTo(6);
    }

    @Test
    void anIdleStreamWritesNoHistoryButAdvancesItsWatermark() {
        stream(100, step -> {});

        assertThat(folder.allFiles()).isEmpty();
        assertThat(folder.durableWatermark().orElseThrow()).isAfterOrEqualTo(Instant.ofEpochSecond(START + 100));
    }

    @Test
    void aFutureEventCountsOnceTheClockIsWithinAnHourOfIt() {
        send("soon", START + 3600 + 10);

        stream(20, step -> {
            long seconds = clock.instant().getEpochSecond() - START;
            if (seconds != 10) {
                assertThat(eventCount()).isEqualTo(seconds < 10 ? 0 : 1);
            }
        });
    }

    @Test
    void anImportIsFoldedInWithinAMinuteAndPublishedOnceItIsReadWhole() {
        Set<Integer> served = new HashSet<>();

        stream(61, step -> {
            served.add(eventCount());
            if (step == STEPS_PER_SECOND) {
                folder.addFile(
                        EntityType.EVENT,
                        "1",
                        IntStream.range(0, 7000)
                                .mapToObj(i -> click("e" + i, START))
                                .toList());
            }
        });

        assertThat(served).containsExactlyInAnyOrder(0, 7000);
    }

    @Test
    void anotherCatalogsStampAndFeaturesReachInactiveEntities() {
        kafka.send(
                EntityType.EVENT,
                0,
                0,
                TestJson.quoted(
                                "{'userId':'u','itemId':'i','type':'buy','time':'5','extFields':{'_openrecItemContext':{'category':'c'}}}")
                        .getBytes(UTF_8));
        stream(1, step -> {});

        stream(
                5,
                step -> folder.use(
                        step < STEPS_PER_SECOND
                                ? BuiltInFeatures.CATALOG
                                : new Catalog(
                                        new CatalogStamp(19, "restamped"),
                                        BuiltInFeatures.CATALOG.features(),
                                        EventProjection.NONE)));
        assertThat(redis.served().snapshots().values())
                .hasSize(2)
                .allMatch(json -> json.path("catalogVersion").asInt() == 19);

        folder.use(FakeDataFolder.CATALOG_WITH_ANOTHER_LAYOUT);
        stream(1, step -> {});
        assertThat(redis.served()
                        .snapshots()
                        .get("item:i")
                        .at("/stringFeatures/preferred_categories")
                        .asText())
                .isEqualTo("c");
        assertThat(notes.messages).anyMatch(note -> note.contains("Making the state for catalog 20"));
        assertThat(folder.lines("event")).hasSize(1);
    }

    @Test
    void aRecordThatArrivesDuringARestartDoesNotWaitForTheRepublish() {
        folder.addFile(
                EntityType.EVENT,
                "2026-09-01",
                IntStream.range(0, 12_000)
                        .mapToObj(n -> TestMessages.event("e" + n, "u", "old" + n, "click", START)
                                .getBytes(UTF_8))
                        .toList());
        stream(2, step -> {});
        folder.use(new Catalog(
                new CatalogStamp(19, "restamped"), BuiltInFeatures.CATALOG.features(), EventProjection.NONE));
        kafka.send(
                EntityType.EVENT,
                0,
                0,
                TestMessages.event("new", "u", "sorts-last", "click", START).getBytes(UTF_8));

        Set<Boolean> completeWhileServed = new HashSet<>();
        stream(2, step -> {
            if (redis.served().strings().containsKey("feature:item:{sorts-last}")) {
                completeWhileServed.add(!redis.served()
                        .strings()
                        .get("feature:item:{old11999}")
                        .contains(BuiltInFeatures.CATALOG.sha256()));
            }
        });

        assertThat(completeWhileServed).containsExactlyInAnyOrder(false, true);
    }

    @Test
    void aTiledSnapshotIsPublishedLessOftenButWithinFiveSecondsAndItsUsersSetsGoWithIt() {
        folder.addFile(
                EntityType.EVENT,
                "1",
                IntStream.range(0, 30)
                        .mapToObj(i -> click("old" + i, START - 1000L * i - 100))
                        .toList());
        kafka.addPartition(EntityType.EVENT);
        Set<Integer> counts = new HashSet<>();
        Set<String> ofSmallUser = new HashSet<>();

        stream(30, new TilingPolicy.Budget(20), step -> {
            if (step > STEPS_PER_SECOND) {
                assertThat(eventCount()).isGreaterThan(30 + step - 5 * STEPS_PER_SECOND);
                assertThat(redis.served().sets().get("event:{u}:home:click")).hasSize(eventCount() - 29);
                counts.add(eventCount());
                ofSmallUser.add(redis.served().strings().get("feature:user:{small}"));
            }
            kafka.send(
                    EntityType.EVENT,
                    0,
                    0,
                    TestMessages.event("e" + step, "u", "i" + step, "click", START)
                            .getBytes(UTF_8));
            kafka.send(
                    EntityType.EVENT,
                    1,
                    0,
                    TestMessages.event("s" + step, "small", "j", "click", START).getBytes(UTF_8));
        });

        assertThat(counts).hasSizeBetween(6, 15);
        assertThat(ofSmallUser).hasSizeGreaterThan(60);
    }

    @Test
    void tilesAreRenewedBeforeTheyExpireWithoutAnEventAndAfterARestartUntilTheyLastForGood() {
        folder.addFile(
                EntityType.EVENT,
                "1",
                IntStream.range(0, 200)
                        .mapToObj(i -> click("e" + i, START - 30 * 86_400 + 4L * i))
                        .toList());
        Set<Long> untils = new HashSet<>();
        IntConsumer check = step -> {
            if (step > STEPS_PER_SECOND && step % STEPS_PER_SECOND == 0) {
                long until = TestJson.parse(redis.served().strings().get("feature:item:{i}"))
                        .path("exactUntil")
                        .asLong();
                assertThat(until).isGreaterThan(clock.instant().getEpochSecond() + 60);
                untils.add(until);
            }
        };

        stream(10, new TilingPolicy.Budget(20), check);
        clock.advance(Duration.ofSeconds(640));
        stream(800, new TilingPolicy.Budget(20), check);
        assertThat(untils).hasSize(3);
        assertThat(Collections.max(untils)).isGreaterThan(START + 365 * 86_400);

        String forGood = redis.served().strings().get("feature:item:{i}");
        stream(10, new TilingPolicy.Budget(20), check);
        assertThat(redis.served().strings()).containsEntry("feature:item:{i}", forGood);
    }

    @Test
    void anIdleEntityIsWrittenAgainBeforeItsListedValuesRunOutAlsoAfterARestartAndThenNeverAgain() {
        folder.use(new CustomFeatureCompiler(
                        BuiltInFeatures.CATALOG,
                        new CustomFeatureDefinitions(TestJson.parse(TestJson.quoted(
                                "{'features':[{'name':'recent','entity':'user','op':'count','window':'100s'}]}"))))
                .catalog());
        folder.addFile(
                EntityType.EVENT,
                "2026-09-21",
                IntStream.range(0, 100)
                        .mapToObj(age -> click("e" + age, START - age))
                        .toList());
        Set<Long> written = new TreeSet<>();
        IntConsumer record = step -> {
            if (step > STEPS_PER_SECOND) {
                written.add(TestJson.parse(redis.served().strings().get("feature:user:{u}"))
                                .get("asOfTime")
                                .asLong()
                        - START);
            }
        };

        stream(10, record);
        stream(120, record);

        // A snapshot lists as many seconds as the user has been idle, and at least 8. It is renewed halfway.
        assertThat(written).containsExactly(0L, 4L, 8L, 12L, 18L, 27L, 41L, 62L);
    }

    private void stream(int seconds, IntConsumer beforeStep) {
        stream(seconds, TilingPolicy.DEFAULT, beforeStep);
    }

    private void stream(int seconds, TilingPolicy.Budget tiling, IntConsumer beforeStep) {
        StateContentSettings settings =
                new StateContentSettings(new NewItemsRule(1), tiling, Retention.NONE, false, 1 << 30);
        StreamContext context = new StreamContext(
                new StreamOptions(
                        settings, StreamOptions.CHECKPOINT_INTERVAL, false, false, false, Duration.ZERO, Duration.ZERO),
                clock,
                notes,
                new StreamMetrics(clock.instant()));
        LightEngineBackends stores =
                new LightEngineBackends(state, folder, kafka::connect, redis::connect, null, StreamPlugin.NONE);
        new LightEngineSupervisor(
                        context,
                        stores,
                        FakeStandbyStates.stateSwitch(context, stores, FaultInjector.NONE),
                        clock.ticking(seconds, STEPS_PER_SECOND, beforeStep))
                .run();
    }

    private void send(String id, long time) {
        kafka.send(EntityType.EVENT, 0, 0, click(id, time));
    }

    private static byte[] click(String id, long time) {
        return TestMessages.event(id, "u", "i", "click", time).getBytes(UTF_8);
    }

    private int eventCount() {
        return TestJson.parse(redis.served().strings().getOrDefault("feature:user:{u}", "{}"))
                .at("/features/event_count")
                .asInt();
    }
}
