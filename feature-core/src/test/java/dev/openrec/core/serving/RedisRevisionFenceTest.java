package dev.openrec.core.serving;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RedisRevisionFenceTest {
    private static final Instant NOW = Instant.ofEpochSecond(1_790_000_000);

    @Test
    void withoutADurableWatermarkTheRevisionIsTenMinutesAgo() {
        RedisRevisionFence fence = RedisRevisionFence.at(NOW, Optional.empty());

        assertThat(fence.revision()).isEqualTo(NOW.minusSeconds(600).toEpochMilli());
        assertThat(fence.besideStream()).isFalse();
    }

    @Test
    void aStaleWatermarkStillSetsTheRevisionButMeansThatNoStreamIsRunning() {
        Instant stale = NOW.minusSeconds(601);

        RedisRevisionFence fence = RedisRevisionFence.at(NOW, Optional.of(stale));

        assertThat(fence.revision()).isEqualTo(stale.toEpochMilli());
        assertThat(fence.besideStream()).isFalse();
        assertThat(RedisRevisionFence.at(NOW, Optional.of(NOW.minusSeconds(599)))
                        .besideStream())
                .isTrue();
    }
}
