package dev.openrec.core.feature;

import java.time.Duration;
import java.util.Map;

/**
 * The aggregates of one entity from which formulas compute feature values.
 *
 * @param windows for each window, the tallies of the events in {@code [asOfTime - window, asOfTime]}
 */
public record FormulaInputs(
        long asOfTime, LifetimeAggregates lifetime, Map<Duration, TalliesByAction> windows, OperatorValues operators) {}
