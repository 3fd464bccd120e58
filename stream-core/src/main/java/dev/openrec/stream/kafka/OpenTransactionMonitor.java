package dev.openrec.stream.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Detects a producer's transaction that stays open, which hides every later record of its partition from the stream.
 */
public final class OpenTransactionMonitor {
    private final Duration maxOpenTime;
    private Map<KafkaPartition, Blocked> blocked = Map.of();

    private record Blocked(long lastStableOffset, Instant since) {}

    public OpenTransactionMonitor(Duration maxOpenTime) {
        this.maxOpenTime = maxOpenTime;
    }

    /** Given the current offset ranges, describes each transaction that has been open for too long. */
    public List<String> problemsIn(List<TopicConsumer.OffsetRange> ranges, Instant now) {
        Map<KafkaPartition, Blocked> stillBlocked = new HashMap<>();
        List<String> problems = new ArrayList<>();
        for (TopicConsumer.OffsetRange range : ranges) {
            if (range.end() < range.highWatermark()) {
                Blocked before = blocked.get(range.partition());
                Instant since = before != null && before.lastStableOffset() == range.end() ? before.since() : now;
                stillBlocked.put(range.partition(), new Blocked(range.end(), since));
                if (since.plus(maxOpenTime).isBefore(now)) {
                    problems.add(describe(range));
                }
            }
        }
        blocked = stillBlocked;
        return problems;
    }

    /** Describes each transaction that is open now, however recently it began. */
    public static List<String> describeAll(List<TopicConsumer.OffsetRange> ranges) {
        return ranges.stream()
                .filter(range -> range.end() < range.highWatermark())
                .map(OpenTransactionMonitor::describe)
                .toList();
    }

    private static String describe(TopicConsumer.OffsetRange range) {
        return "An open transaction at offset " + range.end() + " of " + range.partition()
                + " holds back every later record there."
                + " Its producer must commit or abort it; kafka-transactions.sh finds and aborts one that hangs.";
    }
}
