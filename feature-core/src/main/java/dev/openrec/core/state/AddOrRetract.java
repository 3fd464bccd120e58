package dev.openrec.core.state;

import dev.openrec.core.feature.EventCountAndSums;
import java.math.BigDecimal;

/** Says whether an event is added to some state or retracted from it. */
public enum AddOrRetract {
    ADD,
    RETRACT;

    /** Returns the change in a count of events: 1 or -1. */
    public int sign() {
        return this == ADD ? 1 : -1;
    }

    BigDecimal signed(BigDecimal weight) {
        return this == ADD ? weight : weight.negate();
    }

    EventCountAndSums signed(EventCountAndSums tally) {
        return this == ADD ? tally : tally.negated();
    }
}
