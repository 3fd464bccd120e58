package dev.openrec.core.feature;

import java.io.Serializable;

/** The moment that features describe. Times are epoch seconds. */
public sealed interface AsOf extends Serializable {
    /** Whether an event at this time counts yet. */
    boolean counts(long eventTime);

    /** The {@code asOfTime} of an entity whose latest counted event is at the given time. */
    long asOfTimeFor(long latestEventTime);

    /** The present. Producers' clocks drift, so an event up to an hour ahead counts, and moves its entity's time. */
    record Now(long clock) implements AsOf {
        public static final long MAX_SECONDS_AHEAD = 3600;

        /** The earliest present in which an event at this time counts. */
        public static Now firstToCount(long eventTime) {
            return new Now(eventTime - MAX_SECONDS_AHEAD);
        }

        /** The present, unless the clock has been set back to before an event that has been counted. */
        public static Now counting(long newestCounted, long clock) {
            return new Now(Math.max(clock, firstToCount(newestCounted).clock));
        }

        @Override
        public boolean counts(long eventTime) {
            return eventTime <= lastCounted();
        }

        /** The latest event time that counts. */
        public long lastCounted() {
            return clock + MAX_SECONDS_AHEAD;
        }

        @Override
        public long asOfTimeFor(long latestEventTime) {
            return Math.max(clock, latestEventTime);
        }
    }

    /** A chosen moment: nothing after it counts. */
    record Fixed(long time) implements AsOf {
        @Override
        public boolean counts(long eventTime) {
            return eventTime <= time;
        }

        @Override
        public long asOfTimeFor(long latestEventTime) {
            return time;
        }
    }
}
