package dev.openrec.stream.run;

import dev.openrec.core.message.Mutation;
import dev.openrec.stream.source.Partition;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the events that are further behind the newest of their partition than the policy allows. They count in features
 * like any other. An event ahead of the clock makes no other late.
 */
public final class Lateness {
    private final Context context;
    private final Map<Partition, Long> newest = new HashMap<>();

    public Lateness(Context context) {
        this.context = context;
    }

    public void see(Partition from, Mutation mutation, Instant now) {
        if (mutation instanceof Mutation.OfEvent of && !of.version().deleted()) {
            long time = of.event().time();
            long newestSoFar = newest.merge(from, Math.min(time, now.getEpochSecond()), Math::max);
            if (time < newestSoFar - context.policy().outOfOrder().toSeconds()) {
                context.vitals().add(Vitals.Count.LATE_EVENTS, 1);
            }
        }
    }
}
