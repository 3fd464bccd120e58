package dev.openrec.core.compact;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.feature.TalliesByAction;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The encoded tallies of an entity's windows, with the seconds that will leave those windows first. Subtracting the seconds
 * that have left gives a window's tallies at a later time, until a second leaves that is not listed.
 *
 * <p>The bytes begin with the listed seconds, oldest first, each with its age and its tallies. Each window then has its
 * totals, how long it stays exact, and the offset of its oldest second in that list.
 *
 * @param lastTime the time of the entity's latest event
 */
public record WindowTallies(long asOfTime, long lastTime, byte[] bytes) {
    /** The tallies of each window at one time or, if {@code exactUntil} is earlier for that window, at that time. */
    record AtTime(Map<Duration, TalliesByAction> tallies, long[] exactUntil) {}

    AtTime at(long time, CompactLayout layout) {
        AtTime result = new AtTime(new HashMap<>(), new long[layout.windows.size()]);
        ByteReader in = new ByteReader(bytes);
        int listStart = in.skipSized();
        int listEnd = in.position();
        IndexedTallies sum = new IndexedTallies(layout);
        for (int i = 0; i < layout.windows.size(); i++) {
            long length = layout.windows.get(i).toSeconds();
            sum.add(in, 1);
            long exactUntil = CompactSnapshot.readTime(in, asOfTime);
            ByteReader seconds = new ByteReader(bytes, listStart + (int) in.number());
            boolean isEmpty = lastTime < time - length;
            long windowStart = Math.min(time, exactUntil) - length;
            while (!isEmpty && seconds.position() < listEnd && asOfTime - seconds.number() < windowStart) {
                sum.add(seconds, -1);
            }
            TalliesByAction tallies = sum.take();
            result.tallies.put(layout.windows.get(i), isEmpty ? new TalliesByAction() : tallies);
            result.exactUntil[i] = isEmpty ? ResultTimeline.FOREVER : exactUntil;
        }
        return result;
    }
}
