package dev.openrec.stream.recovery;

import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    private static final class InMemoryKnownFiles implements KnownHistoryFiles {
        private final Map<HistoryFile, FileSource> files = new HashMap<>();
        private FolderVersion version;

        @Override
        public Optional<FolderVersion> folderVersion() {
            return Optional.ofNullable(version);
        }

        @Override
        public void setFolderVersion(FolderVersion version) {
            this.version = version;
        }

        @Override
        public boolean isEmpty() {
            return files.isEmpty();
        }

        @Override
        public boolean contains(HistoryFile file) {
            return files.containsKey(file);
        }

        @Override
        public void put(HistoryFile file, FileSource source) {
            files.put(file, source);
        }

        @Override
        public void remove(HistoryFile file) {
            files.remove(file);
        }

        @Override
        public MissingCounts retainOnly(List<HistoryFile> present) {
            List<FileSource> missing = files.keySet().stream()
                    .filter(file -> !present.contains(file))
                    .map(files::get)
                    .toList();
            files.keySet().retainAll(present);
            return new MissingCounts(
                    Collections.frequency(missing, FileSource.REPRODUCIBLE),
                    Collections.frequency(missing, FileSource.IMPORTED));
        }
    }
}
