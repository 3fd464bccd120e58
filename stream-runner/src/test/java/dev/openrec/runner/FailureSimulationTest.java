package dev.openrec.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class FailureSimulationTest {
    @Test
    void aThousandStoriesOfFailureAllEndInTheRecount() {
        Set<String> failedAt = LongStream.range(0, Long.getLong("seeds", 1000))
                .parallel()
                .mapToObj(FailureSimulationTest::run)
                .flatMap(Set::stream)
                .collect(Collectors.toSet());

        assertThat(failedAt).isEqualTo(FailureSimulation.BOUNDARIES);
    }

    private static Set<String> run(long seed) {
        FailureSimulation simulation = new FailureSimulation(seed);
        try {
            simulation.run();
        } catch (RuntimeException e) {
            throw new AssertionError("seed " + seed, e);
        }
        return simulation.failedAt;
    }
}
