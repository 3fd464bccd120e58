package dev.openrec.core.state;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import org.jspecify.annotations.Nullable;

/** What a {@link Timeline} holds for one stretch of time. A change may use up the value that it is made to. */
public sealed interface Period {
    /** How many of its seconds have events. */
    long activeSeconds();

    /**
     * A quiet period: each active second and its tallies, newest first. They stay encoded, so that a change or a store
     * copies bytes instead of decoding them all.
     */
    record Listed(long activeSeconds, byte[] entries) implements Period {
        static final Listed EMPTY = new Listed(0, new byte[0]);

        Listed with(long second, @Nullable String action, Tally change) {
            ByteReader in = new ByteReader(entries);
            int from = 0;
            long found = -1;
            while (in.hasMore() && (found = in.number()) > second) {
                in.skipSized();
                from = in.position();
            }
            boolean wasActive = found == second;
            Tallies tallies = wasActive ? talliesIn(in) : new Tallies();
            tallies.add(action, change);
            ByteWriter entry = new ByteWriter();
            if (!tallies.isEmpty()) {
                entry.number(second).sized(tallies.write(new ByteWriter()));
            }
            return new Listed(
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
        Listed between(long first, long last) {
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
            return new Listed(count, some.toBytes());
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

        private static Tallies talliesIn(ByteReader entry) {
            entry.number();
            return Tallies.read(entry);
        }
    }

    /** A busy period: its sum, and a bit for each of its parts that has events. Those are periods of their own. */
    record Divided(long activeSeconds, long parts, Tallies sum) implements Period {}

    /** Takes seconds and their tallies. */
    interface Sink {
        void accept(long second, Tallies tallies);
    }
}
