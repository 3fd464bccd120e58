package dev.openrec.core.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventTally;
import dev.openrec.core.feature.TalliesByAction;
import org.jspecify.annotations.Nullable;

/** What a {@link EventTimeline} holds for one stretch of time. A change may use up the value that it is made to. */
public sealed interface TimelinePeriod {
    /** How many of its seconds have events. */
    long activeSeconds();

    /**
     * A quiet period: each active second and its tallies, newest first. They stay encoded, so that a change or a store
     * copies bytes instead of decoding them all.
     */
    record Leaf(long activeSeconds, byte[] entries) implements TimelinePeriod {
        static final Leaf EMPTY = new Leaf(0, new byte[0]);

        Leaf with(long second, @Nullable String action, EventTally change) {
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

        /** The seconds from {@code first} to {@code last}. */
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

        /** Newest first. */
        void forEachBetween(long first, long last, Sink sink) {
            ByteReader in = new ByteReader(entries);
            for (long second; in.hasMore() && (second = in.number()) >= first; ) {
                if (second > last) {
                    in.skipSized();
                } else {
                    sink.accept(second, talliesIn(in));
                }
            }
        }

        private static TalliesByAction talliesIn(ByteReader entry) {
            entry.number();
            return TalliesByAction.read(entry);
        }
    }

    /** A busy period: its sum, and a bit for each of its parts that has events. Those are periods of their own. */
    record Branch(long activeSeconds, long parts, TalliesByAction sum) implements TimelinePeriod {}

    /** Takes seconds and their tallies. */
    interface Sink {
        void accept(long second, TalliesByAction tallies);
    }
}
