package dev.openrec.stream.archive;

import java.time.Instant;

/** Why a stream is waiting for a store, and since when. */
public record Pause(int format, long sinceMillis, String reason) {
    static final int FORMAT = 1;

    public static Pause since(Instant start, String reason) {
        return new Pause(FORMAT, start.toEpochMilli(), reason);
    }
}
