package dev.openrec.stream.folder;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.stream.kafka.PartitionOffset;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The data folder's record of how far history covers the topics. It survives the loss of the state, and every engine
 * resumes from it. The JSON names are part of the stored format.
 *
 * @param sequence increases by one with each checkpoint
 * @param publishing false if the stream was still catching up after a start
 * @param offsets every Kafka record before these offsets is in history or among the rejected records
 * @param rejected the number of rejected records for each reason, since the first checkpoint
 * @param rejectedByHour the last day's rejected records, keyed by the first epoch second of each hour
 * @param recordsByMinute the last hour's records, keyed by the first epoch second of each minute
 * @param problems the problems that the stream had while it kept running
 * @param streamedHistory null in a checkpoint of release 0.1.0
 * @param newestExpiredEvent the latest time, in epoch seconds, of any event that a stream has dropped as expired; 0 if there is none
 */
public record StreamOffsetCheckpoint(
        int format,
        long sequence,
        long atMillis,
        boolean publishing,
        long lag,
        @JsonProperty("positions") List<PartitionOffset> offsets,
        Map<String, Long> rejected,
        Map<Long, Long> rejectedByHour,
        @JsonSetter(nulls = Nulls.AS_EMPTY) Map<Long, RecordCount> recordsByMinute,
        @JsonSetter(nulls = Nulls.AS_EMPTY) List<String> problems,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StreamedHistorySummary streamedHistory,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long newestExpiredEvent) {
    static final int FORMAT = 1;
    public static final StreamOffsetCheckpoint NONE = new StreamOffsetCheckpoint(
            FORMAT, 0, 0, false, 0, List.of(), Map.of(), Map.of(), Map.of(), List.of(), null, 0);

    /** How many records were read from the topics, and how many of those were rejected. */
    public record RecordCount(long read, long rejected) {
        RecordCount plus(RecordCount more) {
            return new RecordCount(read + more.read, rejected + more.rejected);
        }
    }

    /** Returns the checkpoint of a new data folder, whose stream has read nothing yet. */
    public static StreamOffsetCheckpoint first(Instant now) {
        return new StreamOffsetCheckpoint(
                FORMAT, 1, now.toEpochMilli(), false, 0, List.of(), Map.of(), Map.of(), Map.of(), List.of(), null, 0);
    }

    public StreamOffsetCheckpoint withStreamedHistory(@Nullable StreamedHistorySummary summary) {
        return new StreamOffsetCheckpoint(
                format,
                sequence,
                atMillis,
                publishing,
                lag,
                offsets,
                rejected,
                rejectedByHour,
                recordsByMinute,
                problems,
                summary,
                newestExpiredEvent);
    }

    public StreamOffsetCheckpoint withFilesWritten(List<HistoryFile> written) {
        return streamedHistory == null ? this : withStreamedHistory(streamedHistory.plus(written));
    }

    /** Returns the {@link Exclusions#version} that the stream's state was made under. */
    public long exclusionsVersion() {
        return streamedHistory == null ? 0 : streamedHistory.exclusionsVersion();
    }

    /** Whether the stream had caught up, with a state that was made under at least this {@link Exclusions#version}. */
    public boolean publishesUnder(long exclusionsVersion) {
        return publishing
                && streamedHistory != null
                && streamedHistory.complete()
                && exclusionsVersion() >= exclusionsVersion;
    }

    /** Returns where a new state starts to read. Without offsets, it reads again all that Kafka has. */
    public List<PartitionOffset> offsetsForNewState() {
        return streamedHistory != null && streamedHistory.complete() ? offsets : List.of();
    }

    public StreamOffsetCheckpoint next(
            Instant now,
            boolean publishing,
            long lag,
            List<PartitionOffset> offsets,
            long newlyValid,
            Map<String, Long> newlyRejected,
            List<String> problems,
            long newlyExpiredEvent) {
        Map<String, Long> byReason = new TreeMap<>(rejected);
        Map<Long, Long> byHour = hoursOfLastDay(now);
        newlyRejected.forEach((reason, count) -> {
            byReason.merge(reason, count, Long::sum);
            byHour.merge(now.truncatedTo(ChronoUnit.HOURS).getEpochSecond(), count, Long::sum);
        });
        Map<Long, RecordCount> byMinute = minutesOfLastHour(now);
        long rejectedNow =
                newlyRejected.values().stream().mapToLong(Long::longValue).sum();
        if (newlyValid + rejectedNow > 0) {
            byMinute.merge(
                    now.truncatedTo(ChronoUnit.MINUTES).getEpochSecond(),
                    new RecordCount(newlyValid + rejectedNow, rejectedNow),
                    RecordCount::plus);
        }
        return new StreamOffsetCheckpoint(
                FORMAT,
                sequence + 1,
                now.toEpochMilli(),
                publishing,
                lag,
                offsets,
                byReason,
                byHour,
                byMinute,
                problems,
                publishing && streamedHistory != null ? streamedHistory.completed() : streamedHistory,
                Math.max(newestExpiredEvent, newlyExpiredEvent));
    }

    /** Counts the records of this minute and the 60 before it. */
    public RecordCount recordsInLastHour(Instant now) {
        return minutesOfLastHour(now).values().stream().reduce(new RecordCount(0, 0), RecordCount::plus);
    }

    /** Counts the rejected records of this hour and the 24 before it. */
    public long rejectedInLastDay(Instant now) {
        return hoursOfLastDay(now).values().stream().mapToLong(Long::longValue).sum();
    }

    private Map<Long, RecordCount> minutesOfLastHour(Instant now) {
        return since(now.truncatedTo(ChronoUnit.MINUTES).minus(Duration.ofHours(1)), recordsByMinute);
    }

    private Map<Long, Long> hoursOfLastDay(Instant now) {
        return since(now.truncatedTo(ChronoUnit.HOURS).minus(Duration.ofDays(1)), rejectedByHour);
    }

    private static <T> Map<Long, T> since(Instant start, Map<Long, T> byEpochSecond) {
        return new TreeMap<>(new TreeMap<>(byEpochSecond).tailMap(start.getEpochSecond()));
    }
}
