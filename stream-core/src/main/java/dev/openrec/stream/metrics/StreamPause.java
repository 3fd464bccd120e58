package dev.openrec.stream.metrics;

import java.time.Instant;

/** Why a stream is waiting for a store, and since when. */
public record StreamPause(int format, long sinceMillis, String reason) {
    public static final int FORMAT = 1;

    public static StreamPause since(Instant start, String reason) {
        return new StreamPause(FORMAT, start.toEpochMilli(), reason);
    }
}
