package dev.openrec.core.feature;

import java.io.Serializable;

/** The point in time at which features are computed, which decides the events that count. Times are epoch seconds. */
public sealed interface AsOfTime extends Serializable {
    /** Returns the latest event time that is included in the features. */
    long lastCounted();

    default boolean counts(long eventTime) {
        return eventTime <= lastCounted();
    }

    /** Returns the snapshot's {@code asOfTime} for an entity whose latest counted event has the given time. */
    long asOfTimeFor(long latestEventTime);

    /**
     * The current time. Producers' clocks drift, so an event up to an hour in the future counts too, and advances its
     * entity's {@code asOfTime}.
     */
    record Now(long clock) implements AsOfTime {
        public static final long MAX_SECONDS_AHEAD = 3600;

        /** Returns the earliest clock time at which an event with this time counts. */
        public static Now firstToCount(long eventTime) {
            return new Now(eventTime - MAX_SECONDS_AHEAD);
        }

        /**
         * Returns the clock's time, or a later time if needed for an already counted event to still count. That happens
         * only if the clock was set back.
         */
        public static Now counting(long newestCounted, long clock) {
            return new Now(Math.max(clock, firstToCount(newestCounted).clock));
        }

        @Override
        public long lastCounted() {
            return clock + MAX_SECONDS_AHEAD;
        }

        @Override
        public long asOfTimeFor(long latestEventTime) {
            return Math.max(clock, latestEventTime);
        }
    }

    /** An exact point in time. Events after it do not count. */
    record Fixed(long time) implements AsOfTime {
        @Override
        public long lastCounted() {
            return time;
        }

        @Override
        public long asOfTimeFor(long latestEventTime) {
            return time;
        }
    }
}
