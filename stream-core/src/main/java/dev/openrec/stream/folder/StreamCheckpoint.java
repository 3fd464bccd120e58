package dev.openrec.stream.folder;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.stream.kafka.PartitionOffset;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the data folder holds from the topics. It outlives the state, and {@code status} reads it.
 * @param sequence one more than that of the checkpoint before
 *
 * @param publishing false while the stream was catching up after a start
 * @param positions every record before these is in history, or among the rejected
 * @param rejected since the first start, by reason
 * @param rejectedByHour for the last day; an hour is named by its first epoch second
 * @param recordsByMinute for the last hour; a minute is named by its first epoch second
 * @param problems what was wrong although the stream ran
 */
public record StreamCheckpoint(
        int format,
        long sequence,
        long atMillis,
        boolean publishing,
        long lag,
        List<PartitionOffset> positions,
        Map<String, Long> rejected,
        Map<Long, Long> rejectedByHour,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Long, RecordCount> recordsByMinute,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> problems) {
    static final int FORMAT = 1;
    public static final StreamCheckpoint NONE =
            new StreamCheckpoint(FORMAT, 0, 0, false, 0, List.of(), Map.of(), Map.of(), Map.of(), List.of());

    /** How many records were read from the topics, and how many of those were rejected. */
    public record RecordCount(long read, long rejected) {
        RecordCount plus(RecordCount more) {
            return new RecordCount(read + more.read, rejected + more.rejected);
        }
    }

    public StreamCheckpoint next(
            Instant now,
            boolean publishing,
            long lag,
            List<PartitionOffset> positions,
            long newlyValid,
            Map<String, Long> newlyRejected,
            List<String> problems) {
        Map<String, Long> byReason = new TreeMap<>(rejected);
        Map<Long, Long> byHour = new TreeMap<>(hoursOfLastDay(now));
        newlyRejected.forEach((reason, count) -> {
            byReason.merge(reason, count, Long::sum);
            byHour.merge(now.truncatedTo(ChronoUnit.HOURS).getEpochSecond(), count, Long::sum);
        });
        Map<Long, RecordCount> byMinute = new TreeMap<>(minutesOfLastHour(now));
        long rejectedNow =
                newlyRejected.values().stream().mapToLong(Long::longValue).sum();
        if (newlyValid + rejectedNow > 0) {
            byMinute.merge(
                    now.truncatedTo(ChronoUnit.MINUTES).getEpochSecond(),
                    new RecordCount(newlyValid + rejectedNow, rejectedNow),
                    RecordCount::plus);
        }
        return new StreamCheckpoint(
                FORMAT,
                sequence + 1,
                now.toEpochMilli(),
                publishing,
                lag,
                positions,
                byReason,
                byHour,
                byMinute,
                problems);
    }

    /** Counts the records of this minute and the 60 before it. */
    public RecordCount recordsInLastHour(Instant now) {
        return minutesOfLastHour(now).values().stream().reduce(new RecordCount(0, 0), RecordCount::plus);
    }

    /** In this hour and the 24 before it. */
    public long rejectedInLastDay(Instant now) {
        return hoursOfLastDay(now).values().stream().mapToLong(Long::longValue).sum();
    }

    private Map<Long, RecordCount> minutesOfLastHour(Instant now) {
        return new TreeMap<>(recordsByMinute)
                .tailMap(now.truncatedTo(ChronoUnit.MINUTES)
                        .minus(Duration.ofHours(1))
                        .getEpochSecond());
    }

    private Map<Long, Long> hoursOfLastDay(Instant now) {
        return new TreeMap<>(rejectedByHour)
                .tailMap(now.truncatedTo(ChronoUnit.HOURS)
                        .minus(Duration.ofDays(1))
                        .getEpochSecond());
    }
}
