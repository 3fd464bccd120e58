package dev.openrec.ingest.importing;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RejectionLimitTest {
    @Test
    void aPercentageAboveZeroAlwaysAllowsOneBadRecord() {
        assertThat(RejectionLimit.parse("1%").allows(1, 3)).isTrue();
        assertThat(RejectionLimit.parse("0%").allows(1, 3000)).isFalse();
    }

    @Test
    void theLimitItselfIsAllowed() {
        assertThat(RejectionLimit.parse("0.5%").allows(5, 1000)).isTrue();
        assertThat(RejectionLimit.parse("0.5%").allows(6, 1000)).isFalse();
        assertThat(RejectionLimit.parse("2").allows(2, 3)).isTrue();
        assertThat(RejectionLimit.parse("2").allows(3, 3000)).isFalse();
    }
}
