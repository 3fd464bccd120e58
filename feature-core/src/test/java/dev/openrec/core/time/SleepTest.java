package dev.openrec.core.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class SleepTest {
    @Test
    void anInterruptFailsTheSleepAndStaysSet() {
        Thread.currentThread().interrupt();

        Throwable failure = catchThrowable(() -> Sleep.sleep(Duration.ofMinutes(1), "Redis"));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(failure).hasMessage("Interrupted while waiting for Redis");
    }
}
