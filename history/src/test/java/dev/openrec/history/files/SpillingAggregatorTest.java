package dev.openrec.history.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillingAggregatorTest {
    private record Sum(String word, long count) {}

    private static final SpillingAggregator.Aggregation<String, Sum> BY_WORD = new SpillingAggregator.Aggregation<>(
            Sum::word,
            (first, second) -> new Sum(first.word(), first.count() + second.count()),
            sum -> 1,
            (sum, out) -> out.text(sum.word()).number(sum.count()),
            in -> new Sum(in.text(), in.number()));

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 1000})
    void theResultDoesNotDependOnTheMemoryLimit(int keysInMemory, @TempDir File scratch) {
        Random random = new Random(1);
        Map<String, Long> expected = new HashMap<>();
        Map<String, Long> found = new HashMap<>();
        try (var sums = new SpillingAggregator<>(scratch, keysInMemory, BY_WORD)) {
            for (int i = 0; i < 2000; i++) {
                Sum sum = new Sum("w" + random.nextInt(120), random.nextInt(5));
                sums.add(sum);
                expected.merge(sum.word(), sum.count(), Long::sum);
            }
            sums.finish()
                    .forEachRemaining(sum ->
                            assertThat(found.put(sum.word(), sum.count())).isNull());
            assertThat(sums.hasSpilled()).isEqualTo(keysInMemory < expected.size());
        }

        assertThat(found).isEqualTo(expected);
        assertThat(scratch).isEmptyDirectory();
    }
}
