package dev.openrec.history.log;

import dev.openrec.core.message.RejectionException;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Counts the history lines that are not valid messages, and keeps the first example of each reason. */
public final class InvalidHistoryLineCounts implements Serializable {
    private final Map<String, Long> byReason = new TreeMap<>();
    private final Map<String, String> firstByReason = new TreeMap<>();

    void add(RejectionException why, Supplier<String> place) {
        String reason = why.reason().toString();
        byReason.merge(reason, 1L, Long::sum);
        firstByReason.computeIfAbsent(reason, absent -> place.get() + ": " + why.detail());
    }

    public InvalidHistoryLineCounts addAll(InvalidHistoryLineCounts later) {
        later.byReason.forEach((reason, count) -> byReason.merge(reason, count, Long::sum));
        later.firstByReason.forEach(firstByReason::putIfAbsent);
        return this;
    }

    public long total() {
        return byReason.values().stream().mapToLong(Long::longValue).sum();
    }

    public Map<String, Long> byReason() {
        return byReason;
    }

    /** Each example gives the line's place and what is wrong with the line. */
    public Map<String, String> firstByReason() {
        return firstByReason;
    }
}
