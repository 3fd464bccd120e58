package dev.openrec.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.state.EventSetMemberState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EventSetMemberStateTest {
    @Test
    void theScoreIsTheGreatestTimeLeftAndNothingStaysBehind() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            CountingCellStore cells = new CountingCellStore();
            EventSetMemberState member = new EventSetMemberState(cells);
            List<Long> times = new ArrayList<>();
            long spread = 1L << random.nextInt(36);
            for (int step = 0; step < 150 || !times.isEmpty(); step++) {
                if (times.isEmpty() || (step < 150 && random.nextInt(3) > 0)) {
                    times.add(random.nextLong(spread));
                    member.add(times.get(times.size() - 1));
                } else {
                    member.retract(times.remove(random.nextInt(times.size())));
                }
                assertThat(member.score())
                        .as("seed %d", seed)
                        .isEqualTo(times.stream().max(Long::compare).orElse(null));
            }
            assertThat(cells.values).as("seed %d", seed).isEmpty();
        }
    }
}
