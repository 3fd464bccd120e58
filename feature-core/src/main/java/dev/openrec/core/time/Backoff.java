package dev.openrec.core.time;

import java.time.Duration;

/** The delays of an exponential backoff. This class is not thread-safe. */
public final class Backoff {
    private final Duration first;
    private final Duration longest;
    private Duration next;

    public Backoff(Duration first, Duration longest) {
        this.first = first;
        this.longest = longest;
        this.next = first;
    }

    /** Returns the delay before the next attempt: twice the previous delay, up to the longest. */
    public Duration next() {
        Duration delay = next;
        Duration doubled = delay.multipliedBy(2);
        next = doubled.compareTo(longest) < 0 ? doubled : longest;
        return delay;
    }

    public void reset() {
        next = first;
    }
}
