package dev.openrec.core.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DayRangeTest {
    @Test
    void unsortedAndRepeatedDaysAreGroupedIntoConsecutiveRanges() {
        List<LocalDate> days = Stream.of("2026-03-03", "2026-03-01", "2026-02-28", "2026-03-01")
                .map(LocalDate::parse)
                .toList();

        assertThat(DayRange.consecutiveRanges(days))
                .map(DayRange::toString)
                .containsExactly("2026-02-28 to 2026-03-01", "2026-03-03");
    }
}
