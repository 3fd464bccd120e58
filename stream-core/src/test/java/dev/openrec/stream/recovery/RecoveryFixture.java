package dev.openrec.stream.recovery;

import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.InMemoryKnownFiles;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Fake stores, and an engine's known files, for testing the recovery protocol without an engine. */
final class RecoveryFixture {
    static final KafkaPartition EVENTS = new KafkaPartition("event", 0);

    final FakeClock clock = new FakeClock(1_790_000_000);
    final RecordingProgress log = new RecordingProgress();
    /** The boundaries in the fake stores that have been reached, in order. */
    final List<String> boundaries = new ArrayList<>();

    final FakeDataFolder folder = new FakeDataFolder(boundaries::add);
    final FakeKafkaBroker kafka = new FakeKafkaBroker(boundaries::add, new Random(1));
    final FakeRedis redis = new FakeRedis(boundaries::add);
    final KnownHistoryFiles known = new InMemoryKnownFiles();
    final StreamContext context;

    RecoveryFixture(boolean acceptLoss, Duration maxOutage) {
        StateContentSettings state =
                new StateContentSettings(new NewItemsRule(1), TilingPolicy.DEFAULT, Retention.NONE, false, 1 << 20);
        StreamOptions options = new StreamOptions(
                state, StreamOptions.CHECKPOINT_INTERVAL, false, acceptLoss, false, maxOutage, Duration.ZERO);
        context = new StreamContext(options, clock, log, new StreamMetrics(clock.instant()));
    }

    static List<PartitionOffset> eventsUpTo(long offset) {
        return List.of(new PartitionOffset(EVENTS, "id", offset));
    }
}
