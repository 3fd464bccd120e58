package dev.openrec.runner.publish;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.store.DirtyKey;
import dev.openrec.stream.listener.KafkaBacklog;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class SharedFlushTimerTest {
    private static final DirtyKey FIRST = new DirtyKey.OfScene("first");
    private static final DirtyKey SECOND = new DirtyKey.OfScene("second");

    private final SharedFlushTimer timer = new SharedFlushTimer();

    @Test
    void allKeysAreDueWhenTheInputPauses() {
        timer.start(FIRST, 0);
        timer.start(SECOND, 50);

        assertThat(timer.takeDue(149)).isEmpty();
        assertThat(timer.takeDue(150)).containsExactlyInAnyOrder(FIRST, SECOND);
    }

    @Test
    void steadyInputDelaysAFlushByAQuarterOfASecondAtMost() {
        timer.start(FIRST, 0);
        timer.start(SECOND, 240);

        assertThat(timer.isAnyDue(249)).isFalse();
        assertThat(timer.isAnyDue(250)).isTrue();
    }

    @Test
    void whileRecordsWaitFlushesGetAQuarterOfTheTime() {
        timer.onFlushed(Duration.ofSeconds(1));
        timer.setBacklog(KafkaBacklog.RECORDS_WAITING);
        timer.start(FIRST, 0);

        assertThat(timer.isAnyDue(2999)).isFalse();
        assertThat(timer.isAnyDue(3000)).isTrue();
    }

    @Test
    void aClockThatIsSetBackDelaysNoFlush() {
        timer.start(FIRST, 60_000);

        assertThat(timer.takeDue(0)).containsExactly(FIRST);
    }
}
