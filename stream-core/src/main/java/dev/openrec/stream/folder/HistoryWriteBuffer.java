package dev.openrec.stream.folder;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.history.folder.RejectedRecord;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Holds the history lines and rejected records that were read since the last checkpoint. */
public final class HistoryWriteBuffer {
    /** A partition of history, which holds one type of message for one day. */
    public record DayPartition(EntityType type, LocalDate date) {}

    private final Map<DayPartition, List<byte[]>> lines = new LinkedHashMap<>();
    private final List<RejectedRecord> rejected = new ArrayList<>();
    private long rejectedBytes;

    public void add(Message message, Instant now) {
        add(new DayPartition(message.mutation().type(), message.historyDay(now)), message.line());
    }

    public void add(DayPartition day, byte[] line) {
        lines.computeIfAbsent(day, absent -> new ArrayList<>()).add(line);
    }

    public void add(RejectedRecord record) {
        rejected.add(record);
        rejectedBytes += 300
                + 2L
                        * requireNonNullElse(record.record(), requireNonNullElse(record.recordBase64(), ""))
                                .length();
    }

    public long lineCount() {
        return lines.values().stream().mapToLong(List::size).sum();
    }

    public Map<String, Long> rejectedByReason() {
        return rejected.stream().collect(Collectors.groupingBy(RejectedRecord::reason, Collectors.counting()));
    }

    public Map<DayPartition, List<byte[]>> lines() {
        return lines;
    }

    public List<RejectedRecord> rejected() {
        return rejected;
    }

    /** Returns the approximate heap size of the rejected records. */
    public long rejectedBytes() {
        return rejectedBytes;
    }
}
