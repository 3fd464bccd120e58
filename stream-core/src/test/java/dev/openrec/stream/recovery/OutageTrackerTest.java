package dev.openrec.stream.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.OutageException;
import dev.openrec.stream.metrics.StreamMetrics.Counter;
import dev.openrec.stream.metrics.StreamMetrics.Phase;
import dev.openrec.stream.runtime.RestartRequiredException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class OutageTrackerTest {
    private final RecoveryFixture stores = new RecoveryFixture(false, Duration.ofSeconds(1));
    private final OutageTracker outages = new OutageTracker(stores.context, stores.folder);
    private final List<Long> waitedMillis = new ArrayList<>();

    @Test
    void anOutageIsLoggedOnceAndRetriedWithGrowingWaitsUntilTheLimit() {
        assertThatThrownBy(() -> outages.runWithRestarts(this::waitOut, () -> {
                    throw new OutageException("Cannot reach Redis");
                }))
                .hasMessageStartingWith("Cannot reach Redis. Gave up after 1 s");

        assertThat(waitedMillis).containsExactly(250L, 500L, 1000L);
        assertThat(stores.log.messages).singleElement().asString().startsWith("Paused. Cannot reach Redis.");
    }

    @Test
    void aRequiredRestartIsNoOutage() {
        boolean allPublished = outages.runWithRestarts(this::waitOut, () -> {
            if (waitedMillis.isEmpty()) {
                throw new RestartRequiredException("Switching.");
            }
            return true;
        });

        assertThat(allPublished).isTrue();
        assertThat(stores.log.messages).containsExactly("Switching.");
        assertThat(stores.context.metrics().get(Counter.OUTAGES)).isZero();
    }

    @Test
    void onlyARequiredRestartThatRepeatsWaits() {
        outages.runWithRestarts(this::waitOut, () -> {
            if (waitedMillis.size() == 3) {
                outages.resume();
            }
            if (waitedMillis.size() < 4) {
                throw new RestartRequiredException("Switching.");
            }
            return true;
        });

        assertThat(waitedMillis).containsExactly(0L, 250L, 500L, 0L);
    }

    @Test
    void aStopDuringAnOutageEndsTheRunWithNotEverythingPublished() {
        assertThat(outages.runWithRestarts(timeout -> true, () -> {
                    throw new OutageException("Cannot reach Redis");
                }))
                .isFalse();
        assertThat(stores.context.metrics().phase()).isEqualTo(Phase.PAUSED);
    }

    private boolean waitOut(Duration timeout) {
        waitedMillis.add(timeout.toMillis());
        stores.clock.advance(timeout);
        return false;
    }
}
