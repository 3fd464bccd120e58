package dev.openrec.core.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.TalliesByAction;
import org.jspecify.annotations.Nullable;

/**
 * One node of an {@link EventTallyTimeTree}, covering a fixed span of time. Changing a node may overwrite its bytes, so
 * the old value must not be used afterwards.
 */
public sealed interface EventTimelineNode {
    /** Returns the number of active seconds: seconds that have at least one event. */
    long activeSeconds();

    /**
     * A period with few active seconds, which lists each second and its tallies, newest first. The entries stay
     * serialized, so that updating or storing the period only copies bytes.
     */
    record Leaf(long activeSeconds, byte[] entries) implements EventTimelineNode {
        static final Leaf EMPTY = new Leaf(0, new byte[0]);

        Leaf with(long second, @Nullable String action, EventCountAndSums change) {
            ByteReader in = new ByteReader(entries);
            int from = 0;
            long found = -1;
            while (in.hasMore() && (found = in.number()) > second) {
                in.skipSized();
                from = in.position();
            }
            boolean wasActive = found == second;
            TalliesByAction tallies = wasActive ? talliesIn(in) : new TalliesByAction();
            tallies.add(action, change);
            ByteWriter entry = new ByteWriter();
            if (!tallies.isEmpty()) {
                entry.number(second).sized(tallies.write(new ByteWriter()));
            }
            return new Leaf(
                    activeSeconds + (tallies.isEmpty() ? 0 : 1) - (wasActive ? 1 : 0),
                    ByteWriter.spliced(entries, from, wasActive ? in.position() : from, entry));
        }

        /** The latest active second that is no later than this one; -1 if there is none. */
        long latestUpTo(long second) {
            for (ByteReader in = new ByteReader(entries); in.hasMore(); in.skipSized()) {
                long active = in.number();
                if (active <= second) {
                    return active;
                }
            }
            return -1;
        }

        long earliest() {
            long earliest = -1;
            for (ByteReader in = new ByteReader(entries); in.hasMore(); in.skipSized()) {
                earliest = in.number();
            }
            return earliest;
        }

        /** Returns a leaf with only the seconds from {@code first} to {@code last}. */
        Leaf between(long first, long last) {
            ByteWriter some = new ByteWriter();
            long count = 0;
            for (ByteReader in = new ByteReader(entries); in.hasMore(); ) {
                int from = in.position();
                long second = in.number();
                in.skipSized();
                if (first <= second && second <= last) {
                    some.raw(entries, from, in.position());
                    count++;
                }
            }
            return new Leaf(count, some.toBytes());
        }

        /** Visits the active seconds from {@code first} to {@code last}, newest first. */
        void forEachBetween(long first, long last, Sink sink) {
            ByteReader in = new ByteReader(entries);
            for (long second; in.hasMore() && (second = in.number()) >= first; ) {
                if (second > last) {
                    in.skipSized();
                } else {
                    sink.accept(second, second, talliesIn(in));
                }
            }
        }

        private static TalliesByAction talliesIn(ByteReader entry) {
            entry.number();
            return TalliesByAction.read(entry);
        }
    }

    /** A period with many active seconds. It holds their sum, and one bit for each child period that has events. */
    record Branch(long activeSeconds, long parts, TalliesByAction sum) implements EventTimelineNode {}

    /** Receives the tallies of the seconds from {@code first} to {@code last}. */
    interface Sink {
        void accept(long first, long last, TalliesByAction tallies);
    }
}
