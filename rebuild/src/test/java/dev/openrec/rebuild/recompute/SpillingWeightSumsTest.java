package dev.openrec.rebuild.recompute;

import static org.assertj.core.api.Assertions.assertThat;

import dev.openrec.core.feature.PreferenceAttribute.Weight;
import java.io.File;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillingWeightSumsTest {
    @Test
    void weightsOnBothSidesOfASpillAreSummed(@TempDir File scratch) {
        SpillingWeightSums sums = new SpillingWeightSums(scratch);
        sums.add(new Weight("poetry", new BigDecimal("0.7")));
        for (int i = 0; i < 10; i++) {
            sums.add(new Weight(i + "x".repeat(1 << 20), BigDecimal.ONE));
        }
        sums.add(new Weight("poetry", new BigDecimal("0.6")));

        assertThat(scratch).isNotEmptyDirectory();
        assertThat(sums.finish(1)).containsExactly(new Weight("poetry", new BigDecimal("1.3")));
    }
}
