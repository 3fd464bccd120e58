package dev.openrec.flink.serve;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.flush.RecordingDirtyKeys;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class PerKeyFlushTimersTest {
    private final PerKeyFlushTimers timers = new PerKeyFlushTimers(Duration.ofMillis(500));

    @Test
    void eachKeyIsDueAnIntervalAfterItsOwnFirstChange() {
        timers.start("early", 0);
        timers.start("late", 300);
        timers.start("early", 400);

        assertThat(timers.takeDue(499)).isEmpty();
        assertThat(timers.takeDue(500)).containsExactly("early");
        assertThat(timers.takeDue(9000)).containsExactly("late");
    }

    @Test
    void aLargeSnapshotIsFlushedEveryThreeSeconds() {
        RecordingDirtyKeys engine = new RecordingDirtyKeys(timers);
        engine.writeLargeSnapshot("large");
        engine.scheduler.add("large", FlushPriority.LIVE);

        assertThat(engine.flushAt(2999)).isEmpty();
        assertThat(engine.flushAt(3000)).containsExactly("large");
    }

    @Test
    void anIntervalOfZeroThrottlesNothing() {
        RecordingDirtyKeys engine = new RecordingDirtyKeys(new PerKeyFlushTimers(Duration.ZERO));
        engine.writeLargeSnapshot("large");
        engine.scheduler.add("large", FlushPriority.LIVE);

        assertThat(engine.flushAt(0)).containsExactly("large");
    }
}
