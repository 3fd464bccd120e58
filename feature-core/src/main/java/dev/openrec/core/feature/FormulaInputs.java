package dev.openrec.core.feature;

import java.time.Duration;
import java.util.Map;

/**
 * All that formulas read.
 *
 * @param windows the tallies from {@code asOfTime} less the window up to {@code asOfTime}, both ends included
 */
public record FormulaInputs(long asOfTime, LifetimeAggregates lifetime, Map<Duration, TalliesByAction> windows) {}
