package dev.openrec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.runner.fake.FakeStandbyStates;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.testkit.TestMessages;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads a generation into a real RocksDB state. The failure simulation covers the same start with random failures. */
class StartWithoutStateTest {
    private static final long START = 1_790_000_000;

    private final FakeClock clock = new FakeClock(START);
    private final RecordingProgress log = new RecordingProgress();
    private FaultInjector folderFaults = FaultInjector.NONE;
    private final FakeDataFolder folder = new FakeDataFolder(boundary -> folderFaults.at(boundary));
    private final FakeKafkaBroker kafka = new FakeKafkaBroker(FaultInjector.NONE, new Random(1));
    private final FakeRedis redis = new FakeRedis(FaultInjector.NONE);
    private final StreamMetrics metrics = new StreamMetrics(clock.instant());

    @TempDir
    private Path stateFolder;

    @Test
    void aBusyItemsLoadedStateTakesRetractionsAndEventsThatHaveComeDue() {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            lines.add(TestMessages.event("e" + i, "u" + i % 200, "hot", "click", START - i));
        }
        lines.add(TestMessages.event("ahead", "new", "hot", "click", START + 5000));
        rebuildFrom(lines);
        clock.advance(Duration.ofHours(1));
        send(TestMessages.delete("event", START * 1000 + 1, "{'eventId':'e150'}"));
        send(TestMessages.delete("event", START * 1000 + 1, "{'eventId':'e1'}"));
        send(TestMessages.event("again", "u199", "hot", "buy", START));

        assertThat(catchUp(1 << 20, timeout -> false)).isTrue();

        assertThat(metrics.get(StreamMetrics.Counter.RECORDS)).isEqualTo(3);
        assertThat(metrics.get(StreamMetrics.Counter.HISTORY_LINES_READ)).isZero();
        assertServesHistory();
    }

    @Test
    void aLoadThatWasStoppedBeginsAgain() {
        rebuildFrom(List.of(
                TestMessages.event("counted", "u", "i", "click", START),
                TestMessages.event("ahead", "u", "i", "click", START + 5000)));

        // With so little memory, the load commits after the first timer, and checks for a stop.
        assertThat(catchUp(1, timeout -> true)).isFalse();
        assertThat(metrics.get(StreamMetrics.Counter.SNAPSHOTS)).isZero();
        assertThat(catchUp(1 << 20, timeout -> false)).isTrue();

        assertThat(log.messages).anyMatch(message -> message.contains("was only partly loaded"));
        assertServesHistory();
    }

    @Test
    void anOutageBeforeTheFirstCheckpointDoesNotDiscardTheLoad() {
        rebuildFrom(List.of(TestMessages.event("counted", "u", "i", "click", START)));
        folderFaults = boundary -> {
            if (boundary.equals("after rejected")) {
                throw new OutageException("The data folder is down");
            }
        };
        assertThatThrownBy(() -> catchUp(1 << 20, timeout -> false)).hasMessageContaining("is down");

        folderFaults = boundary -> assertThat(boundary).isNotEqualTo("seed");
        assertThat(catchUp(1 << 20, timeout -> false)).isTrue();

        assertThat(metrics.get(StreamMetrics.Counter.HISTORY_LINES_READ)).isZero();
        assertServesHistory();
    }

    private void rebuildFrom(List<String> events) {
        folder.addFile(
                EntityType.EVENT,
                "1",
                events.stream().map(line -> line.getBytes(UTF_8)).toList());
        folder.rebuild(clock.instant());
    }

    private void send(String event) {
        kafka.send(EntityType.EVENT, 0, 0, event.getBytes(UTF_8));
    }

    private boolean catchUp(long memoryBytes, StopSignal stop) {
        StreamOptions options = new StreamOptions(
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, false, memoryBytes),
                StreamOptions.CHECKPOINT_INTERVAL,
                true,
                false,
                false,
                Duration.ZERO,
                Duration.ZERO);
        StreamContext context = new StreamContext(options, clock, log, metrics);
        try (RocksDbStore state = RocksDbStore.open(stateFolder, log)) {
            LightEngineBackends stores =
                    new LightEngineBackends(state, folder, kafka::connect, redis::connect, null, StreamPlugin.NONE);
            return new LightEngineSupervisor(
                            context, stores, FakeStandbyStates.stateSwitch(context, stores, FaultInjector.NONE), stop)
                    .run();
        }
    }

    private void assertServesHistory() {
        redis.served().assertIsRecountOf(folder::lines, clock.instant().getEpochSecond(), 1, "");
    }
}
