package dev.openrec.core.state;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.btree.PageStore;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.operator.TimeDependentValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One formula's state together with the windows of its aggregations. It gives the formula's results at any time. */
record WindowedFormulaState(FormulaState state, List<SlidingWindow> windows) {
    /** A timeline goes on past its lookahead for this many changes, so that a quiet entity is seldom renewed. */
    private static final int MIN_CHANGES = 4;

    /** Moves the windows, and leaves them at the last time that it has read. */
    ResultTimeline timelineAt(long asOfTime, Lookahead.Limits limits) {
        Object result = resultAt(asOfTime);
        if (limits.seconds() == 0) {
            return ResultTimeline.withoutLookahead(state.formula(), result, asOfTime);
        }
        List<ResultTimeline.Step> steps = new ArrayList<>(List.of(new ResultTimeline.Step(asOfTime, result)));
        long elements = elementsIn(result);
        long time = nextChangeAfter(asOfTime);
        for (int changes = 0; time != Long.MAX_VALUE; changes++, time = nextChangeAfter(time)) {
            boolean isEnough = elements >= limits.elements()
                    ? time > asOfTime + Lookahead.SHORTEST.toSeconds()
                    : time > asOfTime + limits.seconds() && changes >= MIN_CHANGES;
            if (isEnough) {
                return new ResultTimeline(steps, time - 1, afterWindows());
            }
            Object next = resultAt(time);
            if (!Objects.equals(next, result)) {
                result = next;
                steps.add(new ResultTimeline.Step(time, result));
                elements += elementsIn(result);
            }
        }
        return new ResultTimeline(steps, ResultTimeline.FOREVER, null);
    }

    private @Nullable Object resultAt(long asOfTime) {
        if (hasOnlyWindows() && nextChangeAfter(asOfTime) == Long.MAX_VALUE) {
            // This spares an idle entity from retracting every event that it has.
            return resultWithoutEvents();
        }
        for (SlidingWindow window : windows) {
            window.moveTo(asOfTime);
        }
        return state.result();
    }

    private long nextChangeAfter(long asOfTime) {
        long next = Long.MAX_VALUE;
        for (SlidingWindow window : windows) {
            next = Math.min(next, window.nextChangeAfter(asOfTime));
        }
        return next;
    }

    private ResultTimeline.@Nullable Step afterWindows() {
        return hasOnlyWindows()
                ? new ResultTimeline.Step(
                        windows.stream()
                                .mapToLong(SlidingWindow::emptyFrom)
                                .max()
                                .orElseThrow(),
                        resultWithoutEvents())
                : null;
    }

    private boolean hasOnlyWindows() {
        return windows.size() == state.formula().aggregations().size();
    }

    private @Nullable Object resultWithoutEvents() {
        return new FormulaState(state.formula(), 0, new BTree(PageStore.NONE)).result();
    }

    private static int elementsIn(@Nullable Object result) {
        if (result instanceof TimeDependentValue.LargestGroups groups) {
            return 1 + groups.resultsByGroup().size();
        } else if (result instanceof Map<?, ?> map) {
            return 1 + map.size();
        }
        return result instanceof List<?> list ? 1 + list.size() : 1;
    }
}
