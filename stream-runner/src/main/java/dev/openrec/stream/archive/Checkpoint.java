package dev.openrec.stream.archive;

import dev.openrec.stream.source.Position;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the data folder holds from the topics. It outlives the state, and {@code status} reads it.
 *
 * @param publishing false while the stream was catching up after a start
 * @param positions every record before these is in history, or among the rejected
 * @param rejected since the first start, by reason
 * @param rejectedByHour for the last day; an hour is named by its first epoch second
 */
public record Checkpoint(
        int format,
        long atMillis,
        boolean publishing,
        long lag,
        List<Position> positions,
        Map<String, Long> rejected,
        Map<Long, Long> rejectedByHour) {
    static final int FORMAT = 1;
    public static final Checkpoint NONE = new Checkpoint(FORMAT, 0, false, 0, List.of(), Map.of(), Map.of());

    public Checkpoint next(
            Instant now, boolean publishing, long lag, List<Position> positions, Map<String, Long> newlyRejected) {
        Map<String, Long> byReason = new TreeMap<>(rejected);
        Map<Long, Long> byHour = new TreeMap<>(hoursOfLastDay(now));
        newlyRejected.forEach((reason, count) -> {
            byReason.merge(reason, count, Long::sum);
            byHour.merge(now.truncatedTo(ChronoUnit.HOURS).getEpochSecond(), count, Long::sum);
        });
        return new Checkpoint(FORMAT, now.toEpochMilli(), publishing, lag, positions, byReason, byHour);
    }

    /** In this hour and the 24 before it. */
    public long rejectedInLastDay(Instant now) {
        return hoursOfLastDay(now).values().stream().mapToLong(Long::longValue).sum();
    }

    private Map<Long, Long> hoursOfLastDay(Instant now) {
        return new TreeMap<>(rejectedByHour)
                .tailMap(now.truncatedTo(ChronoUnit.HOURS)
                        .minus(Duration.ofDays(1))
                        .getEpochSecond());
    }
}
