package dev.openrec.stream.runtime;

import dev.openrec.core.message.Mutation;
import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.metrics.StreamMetrics;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the events that are further behind the newest of their partition than the policy allows. They count in features
 * like any other. An event ahead of the clock makes no other late.
 */
public final class LateEventCounter {
    private final StreamContext context;
    private final Map<KafkaPartition, Long> newest = new HashMap<>();

    public LateEventCounter(StreamContext context) {
        this.context = context;
    }

    public void observe(KafkaPartition from, Mutation mutation, Instant now) {
        if (mutation instanceof Mutation.OfEvent of && !of.version().deleted()) {
            long time = of.event().time();
            long newestSoFar = newest.merge(from, Math.min(time, now.getEpochSecond()), Math::max);
            if (time < newestSoFar - context.options().maxOutOfOrderness().toSeconds()) {
                context.metrics().add(StreamMetrics.Counter.LATE_EVENTS, 1);
            }
        }
    }
}
