package dev.openrec.stream.metrics;

/** Why a stream is waiting for a store, and since when. */
public record StreamOutageStatus(int format, long sinceMillis, String reason) {
    public static final int FORMAT = 1;
}
