package dev.openrec.history.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillingDistinctCounterTest {
    @Test
    void countsExactlyPastItsMemoryAndLeavesNoFiles(@TempDir File scratch) {
        SpillingDistinctCounter counter = new SpillingDistinctCounter(scratch);
        for (int i = 0; i < 1_500_000; i++) {
            counter.add("user\n" + i % 600_000);
        }
        assertThat(scratch.list()).isNotEmpty();

        assertThat(counter.finish()).isEqualTo(600_000);
        assertThat(scratch).isEmptyDirectory();
    }
}
