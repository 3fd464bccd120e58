package dev.openrec.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.OutageException;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.core.feature.BuiltInFeatures;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.runner.fake.FakeStandbyStates;
import dev.openrec.runner.fake.FakeStateStore;
import dev.openrec.stream.fake.FakeClock;
import dev.openrec.stream.fake.FakeDataFolder;
import dev.openrec.stream.fake.FakeHBaseRows;
import dev.openrec.stream.fake.FakeKafkaBroker;
import dev.openrec.stream.fake.FakeRedis;
import dev.openrec.stream.fake.FaultInjector;
import dev.openrec.stream.fake.RecordingProgress;
import dev.openrec.stream.folder.StreamOffsetCheckpoint;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import dev.openrec.stream.state.StateContentSettings;
import dev.openrec.testkit.FeatureRecount;
import dev.openrec.testkit.RandomMessages;
import dev.openrec.testkit.ServingRecount;
import dev.openrec.testkit.TestMessages;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Runs the light engine, and with it the start-up checks and commit order of every engine, through one seed's random
 * failures. While messages arrive and are imported, the process is killed, stores fail, Redis is flushed or restored,
 * the state is lost and loaded from a generation, the data folder is restored from a backup, history files grow, the catalog changes, and Kafka truncates its logs and
 * deletes committed records. The simulation checks throughout that no record is lost and no served value regresses, and
 * at the end that the stores match an independent recount.
 *
 * <p>A subclass can add a {@link StreamPlugin}.
 */
public class FailureSimulation {
    static final Set<String> BOUNDARIES = Set.of(
            "ranges",
            "poll",
            "lease",
            "listing",
            "reading",
            "seed",
            "loading state",
            "before Redis",
            "after Redis",
            "within HBase",
            "after HBase",
            "within history",
            "after history",
            "after rejected",
            "before state",
            "after state",
            "before offsets",
            "after offsets",
            "before watermark",
            "after watermark");
    protected static final long START = 1_790_000_000;
    private static final int NEW_ITEMS = 2;

    /** A user whose events are never deleted, so any fall in that user's count is a regression. */
    private static final String STEADY = "steady";

    private static final Pattern STEADY_SNAPSHOT =
            Pattern.compile("\\{\"revision\":([0-9]+),.*?\"event_count\":([0-9]+)");

    final Set<String> failedAt = new HashSet<>();
    protected final long seed;
    protected final String name;
    protected final Random random;
    protected final FakeClock clock = new FakeClock(START);
    private final FakeStateStore state = new FakeStateStore(this::at);
    protected final FakeRedis redis = new FakeRedis(this::at);
    private FakeHBaseRows hbase = new FakeHBaseRows(this::at);
    protected final FakeDataFolder folder = new FakeDataFolder(this::at);

    private final FakeKafkaBroker kafka;

    private final Deque<Map.Entry<EntityType, String>> unsent = new ArrayDeque<>();
    private final List<TopicConsumer.TopicRecord> sent = new ArrayList<>();
    private final int faultOdds;
    private FakeRedis.Dump dump = redis.dump();
    private Published before = new Published(0, 0);
    private boolean injectingFaults = true;

    /** Null unless Kafka still has every record that the backup lacks. */
    private Backup backup;

    private boolean rejectedRecordWasTruncated;
    private long watermarkBeforeRestore;
    private int truncations;

    private record Backup(FakeDataFolder.Backup folder, Map<KafkaPartition, Long> committed) {}

    private record Published(long revision, long steadyCount) {}

    private static final class Killed extends RuntimeException {
        Killed() {
            super(null, null, false, false);
        }
    }

    protected FailureSimulation(long seed) {
        name = "seed " + seed;
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        kafka = new FakeKafkaBroker(this::at, random);
        faultOdds = 20 + random.nextInt(200);
        this.seed = seed;
    }

    /** The messages that the story sends or imports, in any order. */
    protected List<Map.Entry<EntityType, String>> messages() {
        RandomMessages messages = new RandomMessages(seed, START, "");
        List<Map.Entry<EntityType, String>> all = new ArrayList<>();
        messages.shuffledWithRepeats(messages.events(20)).forEach(line -> all.add(Map.entry(EntityType.EVENT, line)));
        messages.profiles("item", 20).forEach(line -> all.add(Map.entry(EntityType.ITEM, line)));
        messages.profiles("user", 4).forEach(line -> all.add(Map.entry(EntityType.USER, line)));
        for (int i = 0; i < 10; i++) {
            all.add(Map.entry(EntityType.EVENT, TestMessages.event(STEADY + i, STEADY, "i1", "click", START - i)));
        }
        for (int i = 1; i <= 5; i++) {
            // These events start to count at various points of the story.
            long time = START + AsOfTime.Now.MAX_SECONDS_AHEAD + 20L * i;
            all.add(Map.entry(EntityType.EVENT, TestMessages.event("ahead" + i, "early", "i1", "click", time)));
        }
        return all;
    }

    protected StreamPlugin plugin(StreamContext context) {
        return StreamPlugin.NONE;
    }

    /** Lets a subclass change the world between two of the stream's steps. */
    protected void betweenSteps() {}

    public void run() {
        List<Map.Entry<EntityType, String>> all = messages();
        Collections.shuffle(all, random);
        unsent.addAll(all);
        while (!unsent.isEmpty()) {
            try {
                stream(false, this::changeWorld);
            } catch (Killed killed) {
                // The loop restarts the stream, sometimes within the same millisecond.
                if (oneIn(2)) {
                    state.loseLastCommit();
                }
            }
            if (oneIn(8)) {
                state.clear();
                if (oneIn(2)) {
                    // A new state writes every row again, even if it is loaded from a generation.
                    hbase = new FakeHBaseRows(this::at);
                }
            }
            if (backup != null && oneIn(4)) {
                restoreBackup();
            }
            changeWorld(Duration.ZERO);
        }
        injectingFaults = false;
        folder.use(BuiltInFeatures.CATALOG);
        assertThat(stream(true, wait -> false)).as(name).isTrue();

        checkIsInDataFolder(record -> true);
        assertThat(sent).as(name).allMatch(record -> record.offset() < kafka.committed.get(record.partition()));
        if (!rejectedRecordWasTruncated) {
            assertThat(folder.checkpoint().orElseThrow().rejected().values().stream()
                            .mapToLong(count -> count)
                            .sum())
                    .as(name)
                    .isEqualTo(folder.rejected.stream()
                            .map(record -> List.of(record.topic(), record.partition(), record.offset()))
                            .distinct()
                            .count());
        }
        redis.served().assertIsRecountOf(folder::lines, clock.instant().getEpochSecond(), NEW_ITEMS, name);
        for (EntityType type : EntityType.ALL) {
            assertThat(hbase.rows(type))
                    .as(name)
                    .isEqualTo(ServingRecount.rows(type.toString(), folder.lines(type.toString())));
        }
    }

    private boolean stream(boolean untilCaughtUp, StopSignal stop) {
        StateContentSettings settings = new StateContentSettings(
                new NewItemsRule(NEW_ITEMS), TilingPolicy.DEFAULT, Retention.NONE, true, oneIn(2) ? 30_000 : 1 << 30);
        StreamOptions options = new StreamOptions(
                settings,
                Duration.ofSeconds(1 + random.nextInt(8)),
                untilCaughtUp,
                false,
                false,
                untilCaughtUp ? Duration.ZERO : null,
                Duration.ZERO);
        StreamContext context =
                new StreamContext(options, clock, new RecordingProgress(), new StreamMetrics(clock.instant()));
        LightEngineBackends stores =
                new LightEngineBackends(state, folder, kafka::connect, redis::connect, () -> hbase, plugin(context));
        FaultInjector oftenFails = boundary -> {
            if (injectingFaults && oneIn(2)) {
                throw new OutageException("away");
            }
        };
        return new LightEngineSupervisor(
                        context, stores, FakeStandbyStates.stateSwitch(context, stores, oftenFails), stop)
                .run();
    }

    /** Makes random changes to the stores between two of the stream's steps. Returns whether to stop the stream. */
    private boolean changeWorld(Duration wait) {
        clock.advance(Duration.ofMillis(oneIn(4) ? 0 : random.nextInt(1500)).plus(wait.dividedBy(10)));
        if (!unsent.isEmpty() && !oneIn(4)) {
            Map.Entry<EntityType, String> next = unsent.remove();
            byte[] value = next.getValue().getBytes(UTF_8);
            if (oneIn(8)) {
                if (oneIn(2) || !folder.grow(next.getKey(), value)) {
                    folder.addFile(next.getKey(), "imported", List.of(value));
                }
            } else {
                sent.add(kafka.send(
                        next.getKey(), random.nextInt(kafka.partitionsOf(next.getKey())), nextTimestamp(), value));
            }
        }
        betweenSteps();
        switch (random.nextInt(100)) {
            case 0, 1, 2 -> kafka.addPartition(EntityType.ALL.get(random.nextInt(3)));
            case 3, 4, 5, 6 -> (backup == null ? kafka.committed : backup.committed()).forEach(kafka::deleteBefore);
            case 7, 8, 9, 10, 11 -> rebuild();
            case 12, 13, 14, 15 -> backUp();
            case 16, 17 -> truncateLog();
            case 18, 19, 20 ->
                folder.use(oneIn(2) ? BuiltInFeatures.CATALOG : FakeDataFolder.CATALOG_WITH_ANOTHER_LAYOUT);
            default -> maybeDamageRedis(80);
        }
        return unsent.isEmpty() ? oneIn(5) : oneIn(100);
    }

    private void backUp() {
        if (folder.checkpoint().filter(StreamOffsetCheckpoint::publishing).isPresent()
                && !folder.allFiles().isEmpty()) {
            backup = new Backup(folder.backUp(), Map.copyOf(kafka.committed));
        }
    }

    private void restoreBackup() {
        watermarkBeforeRestore = Math.max(
                watermarkBeforeRestore,
                folder.durableWatermark().orElse(Instant.EPOCH).toEpochMilli());
        folder.restore(backup.folder());
        kafka.committed.clear();
        kafka.committed.putAll(backup.committed());
        clock.advance(Duration.ofSeconds(1));
    }

    /** Drops a partition's last records. A new record usually takes their offsets, and the dropped ones are resent. */
    private void truncateLog() {
        if (unsent.isEmpty()) {
            return;
        }
        EntityType type = unsent.element().getKey();
        KafkaPartition partition = new KafkaPartition(type.toString(), random.nextInt(kafka.partitionsOf(type)));
        long committed = kafka.committed.getOrDefault(partition, 0L);
        List<TopicConsumer.TopicRecord> lost = kafka.truncate(partition, 1 + random.nextInt(4));
        backup = null;
        truncations++;
        sent.removeAll(lost);
        rejectedRecordWasTruncated |= lost.stream().anyMatch(FailureSimulation::isInvalid);
        if (oneIn(2) && lost.stream().allMatch(record -> record.offset() < committed)) {
            // History has the dropped records, so they need not be resent. The log stays shorter than what was read.
            return;
        }
        sent.add(kafka.send(
                type,
                partition.number(),
                nextTimestamp(),
                unsent.remove().getValue().getBytes(UTF_8)));
        lost.forEach(
                record -> sent.add(kafka.send(type, partition.number(), record.timestampMillis(), record.value())));
    }

    /** Timestamps are out of order and often equal, but are always greater after a leader election than before it. */
    private long nextTimestamp() {
        return 10L * truncations + random.nextInt(4);
    }

    private static boolean isInvalid(TopicConsumer.TopicRecord record) {
        try {
            record.decode(Instant.ofEpochSecond(START));
            return false;
        } catch (RejectionException rejected) {
            return true;
        }
    }

    /**
     * Writes as a batch job does. Its revision is the durable watermark, and it leaves alone a snapshot with a greater
     * revision. After a restore of the data folder, it writes nothing until the stream has advanced the watermark.
     */
    private void rebuild() {
        folder.rebuild(clock.instant());
        redis.announceBatchJob();
        List<String> events = folder.lines("event").stream()
                .filter(line -> line.contains(STEADY))
                .toList();
        long watermark = folder.durableWatermark().orElse(Instant.EPOCH).toEpochMilli();
        if (!events.isEmpty()
                && watermark > watermarkBeforeRestore
                && published().revision() <= watermark) {
            JsonNode snapshot = new FeatureRecount(events)
                    .atClock(clock.instant().getEpochSecond())
                    .get("user:" + STEADY);
            redis.served()
                    .strings()
                    .put(
                            "feature:user:{" + STEADY + "}",
                            "{\"revision\":" + watermark + ","
                                    + snapshot.toString().substring(1));
            assertThat(published().steadyCount()).as(name).isGreaterThanOrEqualTo(before.steadyCount());
            before = published();
        }
    }

    private void maybeDamageRedis(int odds) {
        switch (random.nextInt(odds)) {
            case 0 -> redis.flush();
            case 1 -> redis.restore(dump);
            case 2, 3, 4 -> dump = redis.dump();
            default -> {}
        }
        before = published();
    }

    protected void at(String boundary) {
        switch (boundary) {
            case "after Redis" -> checkNothingWentBack();
            case "after offsets" ->
                checkIsInDataFolder(record -> record.offset() < kafka.committed.getOrDefault(record.partition(), 0L));
            case "after watermark" -> checkWatermark();
            default -> {}
        }
        if (!injectingFaults) {
            return;
        }
        if (boundary.equals("before Redis")) {
            maybeDamageRedis(200);
        }
        if (oneIn(faultOdds)) {
            failedAt.add(boundary);
            throw boundary.endsWith("state") || oneIn(2) ? new Killed() : new OutageException("away");
        }
    }

    private void checkNothingWentBack() {
        Published now = published();
        assertThat(now.steadyCount()).as(name).isGreaterThanOrEqualTo(before.steadyCount());
        if (!now.equals(before)) {
            assertThat(now.revision())
                    .as(name)
                    .isGreaterThan(Math.max(
                            before.revision(),
                            folder.durableWatermark().orElse(Instant.EPOCH).toEpochMilli()));
        }
        before = now;
    }

    private void checkWatermark() {
        long inHistory = folder.lines("event").stream()
                .filter(line -> line.contains(STEADY))
                .distinct()
                .count();
        if (published().revision() <= folder.durableWatermark().orElseThrow().toEpochMilli()) {
            assertThat(published().steadyCount()).as(name).isLessThanOrEqualTo(inHistory);
        }
    }

    private void checkIsInDataFolder(Predicate<TopicConsumer.TopicRecord> which) {
        Set<String> kept = new HashSet<>();
        EntityType.ALL.forEach(
                type -> folder.lines(type.toString()).forEach(line -> kept.addAll(TestMessages.originalsOf(line))));
        folder.rejected.forEach(record -> kept.add(record.record()));
        assertThat(sent.stream().filter(which).map(record -> new String(record.value(), UTF_8)))
                .as(name)
                .allMatch(kept::contains);
    }

    private Published published() {
        Matcher snapshot =
                STEADY_SNAPSHOT.matcher(redis.served().strings().getOrDefault("feature:user:{" + STEADY + "}", ""));
        return snapshot.lookingAt()
                ? new Published(Long.parseLong(snapshot.group(1)), Long.parseLong(snapshot.group(2)))
                : new Published(0, 0);
    }

    protected boolean oneIn(int odds) {
        return random.nextInt(odds) == 0;
    }
}
