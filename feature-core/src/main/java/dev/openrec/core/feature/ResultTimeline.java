package dev.openrec.core.feature;

import dev.openrec.core.operator.TimeDependentValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The results of one {@link OperatorFormula} from a snapshot's as-of time on, as events leave its windows. A result may be a
 * {@link TimeDependentValue}.
 *
 * @param steps in the order of time; the first begins at the as-of time
 * @param exactUntil the last second of the last step, or {@link #FOREVER}
 * @param afterWindows the result once every event has left every window; null if the steps reach that far, or if a part of
 *     the formula has no window
 */
public record ResultTimeline(
        List<Step> steps, long exactUntil, @Nullable Step afterWindows) {
    public static final long FOREVER = Long.MAX_VALUE;

    /** A result, and the first second at which it holds. */
    public record Step(long from, @Nullable Object result) {}

    /** Returns a timeline that has only the present result. If the formula has a window, it is exact only at that time. */
    public static ResultTimeline withoutLookahead(OperatorFormula formula, @Nullable Object result, long asOfTime) {
        return new ResultTimeline(List.of(new Step(asOfTime, result)), formula.hasWindow() ? asOfTime : FOREVER, null);
    }

    /** Returns the value at the as-of time. */
    public @Nullable Object firstValue() {
        return TimeDependentValue.valueOf(steps.get(0).result(), steps.get(0).from());
    }
}
