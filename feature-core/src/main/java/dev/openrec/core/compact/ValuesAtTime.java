package dev.openrec.core.compact;

import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.FormulaInputs;
import dev.openrec.core.feature.LifetimeAggregates;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.operator.TimeDependentValue;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The values of all of an entity's features for one time, in the order of its {@link CompactLayout}. A value that could not
 * be computed for that time is the one of the last time at which it was exact.
 *
 * @param time the reader's clock, or the snapshot's as-of time if that is later
 * @param valueTimes the time that each value is for, or {@link #NO_VALUE}
 */
public record ValuesAtTime(long time, @Nullable Object[] values, long[] valueTimes) {
    /** The time of a feature that the snapshot lacks. */
    public static final long NO_VALUE = -1;

    public static final ValuesAtTime NONE = new ValuesAtTime(0, new Object[0], new long[0]);

    ValuesAtTime(long time, CompactLayout layout) {
        this(time, new Object[layout.features.size()], new long[layout.features.size()]);
    }

    public boolean isCurrent(int feature) {
        return valueTimes[feature] == time;
    }

    /** Makes current those features that can be computed from tallies that {@link SnapshotJsonFeatures} has summed. */
    public void updateFromBuckets(WindowTallies fromBuckets, CompactLayout layout) {
        computeWindows(
                fromBuckets,
                layout,
                feature -> !isCurrent(feature) && layout.features.get(feature).canBeSummedFromBuckets());
    }

    void set(int feature, @Nullable Object result, long exactUntil) {
        valueTimes[feature] = Math.min(time, exactUntil);
        values[feature] = TimeDependentValue.valueOf(result, valueTimes[feature]);
    }

    /** {@code lastTime} is negative for an entity without events, whose recency is 0. */
    void setRecency(int feature, long lastTime) {
        set(feature, lastTime < 0 ? Double.valueOf(0) : new TimeDependentValue.SecondsSince(lastTime), time);
    }

    void computeWindows(WindowTallies stored, CompactLayout layout, IntPredicate isWanted) {
        WindowTallies.AtTime windows = stored.at(time, layout);
        FormulaInputs inputs = new FormulaInputs(time, LifetimeAggregates.NONE, windows.tallies(), OperatorValues.NONE);
        for (int feature = 0; feature < values.length; feature++) {
            Formula formula = layout.windowFormulas[feature];
            if (formula != null && isWanted.test(feature)) {
                long exactUntil = time;
                for (int window : layout.windowsOfFeature[feature]) {
                    exactUntil = Math.min(exactUntil, windows.exactUntil()[window]);
                }
                values[feature] = formula.valueIn(inputs);
                valueTimes[feature] = exactUntil;
            }
        }
    }
}
