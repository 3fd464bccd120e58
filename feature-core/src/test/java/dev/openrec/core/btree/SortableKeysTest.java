package dev.openrec.core.btree;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.message.DecimalText;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SortableKeysTest {
    @Test
    void decimalKeysSortAsTheirNumbersDoAndReadBackToTheNearestDouble() {
        Random random = new Random(1);
        // Most digits are 0 or 9, so that many numbers start with the digits of others.
        Stream<BigDecimal> similar = Stream.generate(() -> new BigDecimal((random.nextBoolean() ? "-" : "")
                        + random.ints(1 + random.nextInt(6), 0, 5)
                                .mapToObj(index -> "00199".substring(index, index + 1))
                                .collect(Collectors.joining())
                        + "e" + random.nextInt(-6, 2)))
                .limit(5000);
        Stream<BigDecimal> extreme = Stream.of("1e18", "-1e18", "4.9e-324", "-4.9e-324", "999999999999999999.5")
                .map(BigDecimal::new);
        byte[] previous = {};

        for (BigDecimal number : Stream.concat(similar, extreme).collect(Collectors.toCollection(TreeSet::new))) {
            byte[] key = SortableKeys.ofDecimal(DecimalText.plain(number));

            assertThat(Arrays.compareUnsigned(previous, key)).as("%s", number).isNegative();
            assertThat(SortableKeys.readDecimal(key)).isEqualTo(Double.parseDouble(number.toString()));
            previous = key;
        }
    }
}
