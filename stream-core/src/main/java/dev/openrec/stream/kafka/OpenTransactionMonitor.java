package dev.openrec.stream.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Notices a producer's transaction that stays open, and so keeps every later record of its partition from being read. */
public final class OpenTransactionMonitor {
    private final Duration maxOpenTime;
    private Map<KafkaPartition, Blocked> blocked = Map.of();

    private record Blocked(long lastStableOffset, Instant since) {}

    /** A transaction is no problem before it has been open for {@code patience}. */
    public OpenTransactionMonitor(Duration patience) {
        this.maxOpenTime = patience;
    }

    /** Takes the partitions as they are now, and describes each transaction that has been open for too long. */
    public List<String> problemsIn(List<TopicClient.OffsetRange> ranges, Instant now) {
        Map<KafkaPartition, Blocked> stillBlocked = new HashMap<>();
        List<String> problems = new ArrayList<>();
        for (TopicClient.OffsetRange range : ranges) {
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

    /** Describes each transaction that is open now, however young it is. */
    public static List<String> describeAll(List<TopicClient.OffsetRange> ranges) {
        return ranges.stream()
                .filter(range -> range.end() < range.highWatermark())
                .map(OpenTransactionMonitor::describe)
                .toList();
    }

    private static String describe(TopicClient.OffsetRange range) {
        return "An open transaction at offset " + range.end() + " of " + range.partition()
                + " holds back every later record there."
                + " Its producer must commit or abort it; kafka-transactions.sh finds and aborts one that hangs.";
    }
}
