package dev.openrec.core.compact;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Formula;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.feature.TalliesByAction;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sums an entity's tallies, newest first, into the totals of each window, and builds the {@link WindowTallies}. */
public final class WindowAccumulator {
    /** This many seconds are listed however far ahead they leave, so a quiet entity's tallies stay exact for ever. */
    private static final int MIN_LISTED = 64;

    /** Up to this many are listed if they leave within {@link Lookahead#LONGEST}. */
    private static final int MAX_LISTED = 512;

    private static final int NOT_WRITTEN = -1;

    private final CompactLayout layout;
    private final long asOfTime;

    /** The first second of each window, latest first. */
    private final long[] windowStarts;

    private final TalliesByAction sinceLastAdded = new TalliesByAction();
    private final Map<Duration, TalliesByAction> totals = new HashMap<>();

    /** The seconds that were added last, oldest first. There is one more than can be listed. */
    private final ArrayDeque<Seconds> oldest = new ArrayDeque<>();

    /** For each closed window, {@link #oldest} as it was at the window's start. */
    private final List<Seconds[]> oldestByWindow = new ArrayList<>();

    private long exactUntil = ResultTimeline.FOREVER;

    /** The tallies of one second, or the sum of several, which cannot be listed. */
    private static final class Seconds {
        final long first;
        final boolean isSingle;
        final TalliesByAction tallies;
        boolean isListed;
        int offset = NOT_WRITTEN;

        Seconds(long first, boolean isSingle, TalliesByAction tallies) {
            this.first = first;
            this.isSingle = isSingle;
            this.tallies = tallies;
        }
    }

    public WindowAccumulator(CompactLayout layout, long asOfTime) {
        this.layout = layout;
        this.asOfTime = asOfTime;
        this.windowStarts = new long[layout.windows.size()];
        Arrays.setAll(windowStarts, i -> asOfTime - layout.windows.get(i).toSeconds());
    }

    /** Returns the first second of the longest window. */
    public long oldestSecond() {
        return windowStarts.length == 0 ? Long.MAX_VALUE : windowStarts[windowStarts.length - 1];
    }

    /** Whether these seconds may be added as one sum. They may not if some of them have left a window, or will soon. */
    public boolean acceptsAsSum(long first, long last) {
        for (long start : windowStarts) {
            if (first < start + Lookahead.LONGEST.toSeconds() && start <= last) {
                return false;
            }
        }
        return true;
    }

    /** Adds seconds that are earlier than all those added before. The caller must not change the tallies afterwards. */
    public void add(long first, long last, TalliesByAction tallies) {
        closeWindowsAfter(first);
        if (totals.size() < windowStarts.length) {
            sinceLastAdded.addAll(tallies);
            oldest.addFirst(new Seconds(first, first == last, tallies));
            if (oldest.size() > MAX_LISTED + 1) {
                oldest.removeLast();
            }
        }
    }

    /** Returns the totals of each window. No second may be added afterwards. */
    public Map<Duration, TalliesByAction> totals() {
        closeWindowsAfter(Long.MIN_VALUE);
        return totals;
    }

    /** May be called only once. {@code inputExactUntil} is the last time for which the added seconds were exact. */
    WindowTallies encode(long lastTime, long inputExactUntil) {
        closeWindowsAfter(Long.MIN_VALUE);
        int[] listed = chooseListedSeconds();
        ByteWriter list = new ByteWriter(8 * oldest.size());
        for (int window = listed.length - 1; window >= 0; window--) {
            for (int i = 0; i < listed[window]; i++) {
                Seconds second = oldestByWindow.get(window)[i];
                if (second.offset == NOT_WRITTEN) {
                    second.offset = list.size();
                    IndexedTallies.write(second.tallies, layout, list.number(asOfTime - second.first));
                }
            }
        }
        ByteWriter out = new ByteWriter(list.size() + 32 * listed.length).sized(list);
        for (int window = 0; window < listed.length; window++) {
            long windowExactUntil = Math.min(inputExactUntil, lastTimeIn(window, listed[window]));
            exactUntil = Math.min(exactUntil, windowExactUntil);
            IndexedTallies.write(requireNonNull(totals.get(layout.windows.get(window))), layout, out);
            CompactSnapshot.writeTime(out, windowExactUntil, asOfTime);
            out.number(listed[window] == 0 ? list.size() : oldestByWindow.get(window)[0].offset);
        }
        return new WindowTallies(asOfTime, lastTime, out.toBytes());
    }

    /** Returns the last second at which all the encoded windows are exact. */
    long exactUntil() {
        return exactUntil;
    }

    /**
     * Returns the first time at which one of the aggregate's events leaves its window. If that is long after {@link
     * #exactUntil}, the result may be {@link ResultTimeline#FOREVER}.
     */
    long nextChangeOf(Formula.Aggregate aggregate) {
        int window = layout.windows.indexOf(aggregate.window());
        Seconds[] seconds = oldestByWindow.get(window);
        for (int i = 0; i < seconds.length; i++) {
            if (aggregate.actions().tallyIn(seconds[i].tallies).count() > 0) {
                return lastTimeIn(window, i) + 1;
            }
        }
        return ResultTimeline.FOREVER;
    }

    /** Takes seconds in the order in which they leave any window, and returns how many of its oldest each window has got. */
    private int[] chooseListedSeconds() {
        int[] listed = new int[windowStarts.length];
        if (oldest.size() <= MIN_LISTED && oldest.stream().allMatch(seconds -> seconds.isSingle)) {
            Arrays.setAll(listed, window -> oldestByWindow.get(window).length);
            return listed;
        }
        long[] leavesAfter = new long[listed.length];
        Arrays.setAll(leavesAfter, window -> lastTimeIn(window, 0));
        for (int total = 0; ; ) {
            int window = 0;
            for (int other = 1; other < listed.length; other++) {
                window = leavesAfter[other] < leavesAfter[window] ? other : window;
            }
            if (leavesAfter[window] == ResultTimeline.FOREVER) {
                return listed;
            }
            Seconds next = oldestByWindow.get(window)[listed[window]];
            int limit = leavesAfter[window] < asOfTime + Lookahead.LONGEST.toSeconds() ? MAX_LISTED : MIN_LISTED;
            if (next.isListed || (next.isSingle && total < limit)) {
                total += next.isListed ? 0 : 1;
                next.isListed = true;
                leavesAfter[window] = lastTimeIn(window, ++listed[window]);
            } else {
                leavesAfter[window] = ResultTimeline.FOREVER;
            }
        }
    }

    /** Returns the last time at which the window has its oldest second with this index. */
    private long lastTimeIn(int window, int index) {
        Seconds[] seconds = oldestByWindow.get(window);
        return index == seconds.length
                ? ResultTimeline.FOREVER
                : seconds[index].first + (asOfTime - windowStarts[window]);
    }

    /** Records each window that starts after this second, since no further input can fall in it. */
    private void closeWindowsAfter(long second) {
        TalliesByAction sum = null;
        for (int i = totals.size(); i < windowStarts.length && second < windowStarts[i]; i++) {
            sum = sum == null ? sinceLastAdded.copy() : sum;
            totals.put(layout.windows.get(i), sum);
            oldestByWindow.add(oldest.toArray(new Seconds[0]));
        }
    }
}
