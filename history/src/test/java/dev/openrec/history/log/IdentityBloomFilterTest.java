package dev.openrec.history.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class IdentityBloomFilterTest {
    @Test
    void aMergedFilterKnowsEveryAddedIdentityAndFewOthers() {
        IdentityBloomFilter even = new IdentityBloomFilter(0);
        IdentityBloomFilter odd = new IdentityBloomFilter(0);
        IntStream.range(0, 1000).forEach(i -> (i % 2 == 0 ? even : odd).add("event-" + i));

        IdentityBloomFilter both = even.addAll(odd);

        assertThat(IntStream.range(0, 1000)).allMatch(i -> both.mightContain("event-" + i));
        assertThat(IntStream.range(1000, 11_000)
                        .filter(i -> both.mightContain("event-" + i))
                        .count())
                .isLessThan(300);
    }
}
