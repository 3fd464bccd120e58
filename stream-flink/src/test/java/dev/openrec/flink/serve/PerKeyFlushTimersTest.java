package dev.openrec.flink.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class PerKeyFlushTimersTest {
    private final PerKeyFlushTimers timers = new PerKeyFlushTimers(Duration.ofMillis(500));

    @Test
    void eachKeyIsDueAnIntervalAfterItsOwnFirstChange() {
        timers.changed("early", at(0));
        timers.changed("late", at(300));
        timers.changed("early", at(400));

        assertThat(timers.takeDue(at(499))).isEmpty();
        assertThat(timers.takeDue(at(500))).containsExactly("early");
        assertThat(timers.takeDue(at(9000))).containsExactly("late");
    }

    @Test
    void aLargeSnapshotRestsForThreeSeconds() {
        timers.rest("large", at(0));
        timers.changed("large", at(1));

        assertThat(timers.takeDue(at(2999))).isEmpty();
        assertThat(timers.takeDue(at(3000))).containsExactly("large");
    }

    private static long at(long millis) {
        return Duration.ofMillis(millis).toNanos();
    }
}
