package dev.openrec.flink.serve;

import dev.openrec.stream.state.DirtyKeyWrites;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** When each changed key is to be published. They are on the heap, since a checkpoint publishes every such key first. */
final class PerKeyFlushTimers {
    private final long intervalNanos;
    private final long restNanos;
    /** Each in the order of its times. */
    private final Map<String, Long> due = new LinkedHashMap<>();

    private final Map<String, Long> resting = new LinkedHashMap<>();

    PerKeyFlushTimers(Duration interval) {
        intervalNanos = interval.toNanos();
        restNanos = Math.max(intervalNanos, DirtyKeyWrites.REST.toNanos());
    }

    void changed(String key, long nanos) {
        if (!resting.containsKey(key)) {
            due.putIfAbsent(key, nanos + intervalNanos);
        }
    }

    /** For a key with a large snapshot, which has just been published. */
    void rest(String key, long nanos) {
        resting.putIfAbsent(key, nanos + restNanos);
    }

    /** A key that has rested may not have changed. */
    List<String> takeDue(long nanos) {
        List<String> keys = new ArrayList<>();
        for (Map<String, Long> timers : List.of(resting, due)) {
            Iterator<Map.Entry<String, Long>> earliestFirst = timers.entrySet().iterator();
            while (earliestFirst.hasNext()) {
                Map.Entry<String, Long> timer = earliestFirst.next();
                if (nanos - timer.getValue() < 0) {
                    break;
                }
                keys.add(timer.getKey());
                earliestFirst.remove();
            }
        }
        return keys;
    }

    /** Every changed key has been published early. */
    void clear() {
        due.clear();
    }
}
