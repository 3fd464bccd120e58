package dev.openrec.stream.archive;

import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.folder.RejectedRecord;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Topics;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The records that have arrived since the last checkpoint, on their way into the data folder. */
public final class Arrivals {
    /** One of history's partitions. */
    public record Day(EntityType type, LocalDate date) {}

    private final Map<Day, List<byte[]>> lines = new LinkedHashMap<>();
    private final List<RejectedRecord> rejected = new ArrayList<>();
    private long rejectedBytes;

    public void add(Message message, Instant now) {
        lines.computeIfAbsent(new Day(message.mutation().type(), message.historyDay(now)), day -> new ArrayList<>())
                .add(message.line());
    }

    public void reject(Topics.Delivery delivery, Rejection why) {
        Partition from = delivery.partition();
        rejected.add(RejectedRecord.inTopic(
                from.topic(), from.number(), delivery.offset(), delivery.value(), why, delivery.type()));
        rejectedBytes += 300 + (delivery.value() == null ? 0 : 2L * delivery.value().length);
    }

    public Map<Day, List<byte[]>> lines() {
        return lines;
    }

    public List<RejectedRecord> rejected() {
        return rejected;
    }

    /** Roughly what the rejected records take in memory. */
    public long rejectedBytes() {
        return rejectedBytes;
    }
}
