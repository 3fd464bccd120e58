package dev.openrec.history.task;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.openrec.core.ProgressListener;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.sorted.DamagedFileException;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalTaskRunnerTest {
    private static final List<Integer> INPUTS = IntStream.range(0, 11).boxed().toList();

    @TempDir
    File scratch;

    @Test
    void resultsComeInTheOrderOfTheInputs() {
        for (TaskRunner runner : List.of(
                withCores(3), withCores(3).oneTaskPerCore(), withCores(20).oneTaskPerCore())) {
            assertThat(runner.<Integer, Integer>run("Copying", INPUTS, (input, folder) -> input))
                    .isEqualTo(INPUTS);
            assertThat(runner.<Integer, Integer>run("Copying", List.of(), (input, folder) -> input))
                    .isEmpty();
        }
    }

    @Test
    void noTaskStartsAfterOneHasFailed() {
        List<Integer> started = new ArrayList<>();

        assertThatThrownBy(() -> withCores(1).run("Copying", INPUTS, (input, folder) -> {
                    started.add(input);
                    if (input == 2) {
                        throw new IOException("No space left on device");
                    }
                    return input;
                }))
                .hasMessage("Copying failed: No space left on device");

        assertThat(started).containsExactly(0, 1, 2);
    }

    @Test
    void damageKeepsItsTypeSoThatTheJobCanReadHistoryInstead() {
        DamagedFileException damage = DamagedFileException.ofChecksum(FileLocation.of(scratch));

        assertThatThrownBy(() -> withCores(2).run("Copying", INPUTS, (input, folder) -> {
                    throw damage;
                }))
                .isSameAs(damage);
    }

    private TaskRunner withCores(int cores) {
        return new LocalTaskRunner(cores, scratch, ProgressListener.SILENT);
    }
}
