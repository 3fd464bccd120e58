package dev.openrec.stream.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ParallelTasksTest {
    private final List<Integer> inputs = IntStream.range(0, 10_000).boxed().toList();

    @Test
    void resultsComeInTheOrderOfTheInputs() {
        assertThat(ParallelTasks.map(inputs, input -> input)).isEqualTo(inputs);
    }

    @Test
    void aTasksOwnExceptionReachesTheCaller() {
        RuntimeException failure = new IllegalArgumentException();

        assertThatThrownBy(() -> ParallelTasks.map(inputs, input -> {
                    if (input == 7000) {
                        throw failure;
                    }
                    return input;
                }))
                .isSameAs(failure);
    }
}
