package dev.openrec.stream.runtime;

import dev.openrec.core.message.Mutation;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.metrics.StreamMetrics;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the events that are more than {@link StreamOptions#maxOutOfOrderness} older than the newest event of their
 * partition. The count is only a metric: late events still count in features. An event with a future time is treated as
 * happening now.
 */
public final class LateEventCounter {
    private final StreamContext context;
    private final Map<KafkaPartition, Long> newestEventTimes = new HashMap<>();

    public LateEventCounter(StreamContext context) {
        this.context = context;
    }

    public void observe(KafkaPartition partition, Mutation mutation, Instant now) {
        if (mutation instanceof Mutation.OfEvent of && !of.version().deleted()) {
            long time = of.event().time();
            long newestSoFar = newestEventTimes.merge(partition, Math.min(time, now.getEpochSecond()), Math::max);
            if (time < newestSoFar - context.options().maxOutOfOrderness().toSeconds()) {
                context.metrics().add(StreamMetrics.Counter.LATE_EVENTS, 1);
            }
        }
    }
}
