package dev.openrec.stream.flush;

import static dev.openrec.stream.flush.FlushPriority.DEFERRED;
import static dev.openrec.stream.flush.FlushPriority.LIVE;
import static dev.openrec.stream.flush.FlushPriority.WITH_REPUBLISH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.store.DirtyKeyWrites;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class FlushSchedulerTest {
    private final RecordingDirtyKeys engine = new RecordingDirtyKeys(new AlwaysDue());
    private final FlushScheduler<String> scheduler = engine.scheduler;

    @Test
    void aDeferredKeyWaitsUntilItIsReleased() {
        scheduler.add("imported", DEFERRED);
        scheduler.add("live", LIVE);

        assertThat(engine.flushAt(0)).containsExactly("live");
        scheduler.storeAll();
        assertThat(engine.finishBulkFlush()).isEmpty();
        scheduler.releaseDeferred();
        assertThat(engine.finishBulkFlush()).containsExactly("imported");
    }

    @Test
    void aLiveKeyIsDeferredUntilTheEngineHasCaughtUp() {
        engine.caughtUp = false;
        scheduler.add("u", LIVE);
        scheduler.releaseDeferred();

        assertThat(engine.flushAt(0)).isEmpty();
        assertThat(engine.finishBulkFlush()).isEmpty();
        engine.caughtUp = true;
        assertThat(engine.finishBulkFlush()).containsExactly("u");
    }

    @Test
    void aLargeSnapshotIsThrottledTogetherWithItsMembers() {
        engine.writeLargeSnapshot("robot");
        List.of("robot", "robot/member", "person").forEach(key -> scheduler.add(key, LIVE));

        assertThat(engine.flushAt(2999)).containsExactly("person");
        assertThat(engine.flushAt(3000)).containsExactlyInAnyOrder("robot", "robot/member");
        assertThat(scheduler.keysOnHeap()).isZero();
    }

    @Test
    void aThrottleOutlastsAFlushOfAllLiveKeys() {
        engine.writeLargeSnapshot("robot");
        scheduler.add("robot", LIVE);

        scheduler.flushAllLive();
        scheduler.storeDeferred();
        assertThat(engine.flushed).containsExactly("robot");
        assertThat(scheduler.keysOnHeap()).isZero();

        scheduler.add("robot", LIVE);
        assertThat(engine.flushAt(2999)).isEmpty();
        assertThat(engine.flushAt(3000)).containsExactly("robot");
    }

    @Test
    void aClockThatIsSetBackEndsAThrottle() {
        engine.writeLargeSnapshot("robot");
        scheduler.add("robot", LIVE);

        assertThat(engine.flushAt(-60_000)).containsExactly("robot");
    }

    @Test
    void aKeyWhoseTimerRunsIsNotAlsoThrottled() {
        scheduler.add("robot", LIVE);
        engine.writeLargeSnapshot("robot");
        scheduler.add("robot", LIVE);

        assertThat(engine.flushAt(0)).containsExactly("robot");
        assertThat(engine.flushAt(3000)).isEmpty();
    }

    @Test
    void aCheckpointStoresLiveThrottledAndDeferredKeys() {
        engine.writeLargeSnapshot("throttled");
        scheduler.add("throttled", LIVE);
        scheduler.add("live", LIVE);
        scheduler.add("deferred", DEFERRED);

        scheduler.storeAll();

        assertThat(engine.stored).containsExactly("deferred", "live", "throttled");
        assertThat(scheduler.keysOnHeap()).isZero();
    }

    @Test
    void aRepublishPrecedesTheStoredKeysAndCoversItsOwn() {
        scheduler.startRepublish();
        scheduler.add("covered", WITH_REPUBLISH);
        scheduler.add("row", DEFERRED);
        scheduler.releaseDeferred();

        assertThat(engine.finishBulkFlush()).containsExactly("everything", "row");
        assertThat(scheduler.isRepublishing()).isFalse();
    }

    @Test
    void aKeyThatIsReleasedDuringAPassGetsAnotherPass() {
        scheduler.add("first", DEFERRED);
        scheduler.releaseDeferred();
        scheduler.continueBulkFlush();
        scheduler.add("second", DEFERRED);
        scheduler.releaseDeferred();

        assertThat(engine.finishBulkFlush()).containsExactly("second");
    }

    private static final class AlwaysDue implements FlushScheduler.Timers<String> {
        private final Set<String> keys = new LinkedHashSet<>();

        @Override
        public void start(String key, long now) {
            keys.add(key);
        }

        @Override
        public Set<String> running() {
            return keys;
        }

        @Override
        public boolean isAnyDue(long now) {
            return !keys.isEmpty();
        }

        @Override
        public List<String> takeDue(long now) {
            return takeAll();
        }

        @Override
        public List<String> takeAll() {
            List<String> all = List.copyOf(keys);
            keys.clear();
            return all;
        }

        @Override
        public Duration throttle() {
            return DirtyKeyWrites.LARGE_SNAPSHOT_INTERVAL;
        }
    }
}
