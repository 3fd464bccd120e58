package dev.openrec.backfill.audit;

import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.feature.Catalog;
import dev.openrec.core.retention.Retention;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RedisRevisionFence;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.spark.PartitionTask;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings that each Spark task of {@code verify} or {@code backfill} receives.
 *
 * @param startedAtMillis the system time at which the job's clock showed the fence's time
 * @param writesPerSecond the limit for one task
 * @param extraFolder where tasks save messages for the keys that history does not name; null to save none
 */
record AuditTaskConfig(
        RedisAddress redis,
        RedisRevisionFence fence,
        Catalog catalog,
        NewItemsRule newItems,
        TilingPolicy tiling,
        Retention retention,
        long startedAtMillis,
        Set<Action> actions,
        double writesPerSecond,
        @Nullable FileLocation extraFolder)
        implements Serializable {
    /**
     * A batch must not exceed the weight of events that can be held in memory, since all of its keys are held at once.
     */
    private static final int MAX_BATCH_WEIGHT = EntityEvents.MAX_WEIGHT_IN_MEMORY;

    /** The weight that each key adds to a batch, besides that of its contents. */
    private static final int KEY_WEIGHT = 25;

    /** What a task does besides comparing keys. */
    enum Action {
        REPAIR,
        PRUNE,
        /** Treat whatever has expired as out of date, without allowing time for its removal. */
        REMOVE_EXPIRED,
        /** Count the members of event sets that history does not name. */
        REPORT_EXTRA_MEMBERS,
        /** List the keys that are newer or were repaired, for the {@link LiveKeyRecheckPass}. */
        LIST_KEYS_TO_RECHECK
    }

    /** Compares the keys of one kind with their expected values. */
    interface KeyCheck<T> extends Serializable {
        void check(List<T> batch, AuditTaskContext context);

        /** Roughly how many events, members or kilobytes the expected value holds. */
        int weightOf(T expected);
    }

    /** Call it after reading the keys that it is to judge. */
    ExpiryWindow expiryWindow() {
        return ExpiryWindow.of(
                retention,
                fence.clock(),
                does(Action.REMOVE_EXPIRED) ? Duration.ZERO : ExpiryWindow.GRACE,
                Duration.ofMillis(System.currentTimeMillis() - startedAtMillis));
    }

    boolean does(Action action) {
        return actions.contains(action);
    }

    /** Returns a task that checks its partition in batches, so that Redis is read many keys at a time. */
    <T> PartitionTask<T, AuditFindings> task(KeyCheck<T> check) {
        return partition -> {
            try (AuditTaskContext context = new AuditTaskContext(this)) {
                while (partition.hasNext()) {
                    List<T> batch = new ArrayList<>();
                    for (long weight = 0; weight < MAX_BATCH_WEIGHT && partition.hasNext(); ) {
                        batch.add(partition.next());
                        weight += KEY_WEIGHT + (long) check.weightOf(batch.get(batch.size() - 1));
                    }
                    check.check(batch, context);
                }
                context.flush();
                return context.findings;
            }
        };
    }

    /** Adapts a task that needs each event set as a list in memory. */
    static PartitionTask<Iterator<EventSetMember>, AuditFindings> onWholeSets(
            PartitionTask<List<EventSetMember>, AuditFindings> task) {
        return sets -> task.run(PeekingIterator.mapping(sets, set -> {
            List<EventSetMember> members = new ArrayList<>();
            set.forEachRemaining(members::add);
            return members;
        }));
    }
}
