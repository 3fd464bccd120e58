package dev.openrec.backfill.audit;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.NewItemsRule;
import dev.openrec.core.serving.RevisionFence;
import dev.openrec.core.snapshot.TilingPolicy;
import dev.openrec.history.files.FileLocation;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What every task of a check is handed.
 *
 * @param writesPerSecond of each task
 * @param extraFolder where tasks save what history does not name; null if they do not
 * @param listsKeysToRecheck whether tasks list the keys that are newer or were repaired, for {@link LiveKeyRecheckPass}
 */
record AuditTaskConfig(
        RedisAddress redis,
        RevisionFence fence,
        Catalog catalog,
        NewItemsRule newItems,
        TilingPolicy tiling,
        boolean repairs,
        boolean prunes,
        double writesPerSecond,
        @Nullable FileLocation extraFolder,
        boolean listsKeysToRecheck)
        implements Serializable {
    /** A batch has a key for each 25 of this. It must be no more than an activity holds in memory. */
    private static final int BATCH_WEIGHT = EntityEvents.MAX_WEIGHT_IN_MEMORY;

    private static final int KEY_WEIGHT = 25;

    /** Checks keys of one kind. */
    interface KeyCheck<T> extends Serializable {
        void check(List<T> batch, AuditTaskContext context);

        /** Roughly how many events, members or kilobytes it holds. */
        int weightOf(T one);
    }

    /** Takes a partition in batches, so that Redis is read many keys at a time. */
    <T> PartitionTask<T, AuditFindings> task(KeyCheck<T> check) {
        return partition -> {
            try (AuditTaskContext context = new AuditTaskContext(this)) {
                while (partition.hasNext()) {
                    List<T> batch = new ArrayList<>();
                    for (long weight = 0; weight < BATCH_WEIGHT && partition.hasNext(); ) {
                        batch.add(partition.next());
                        weight += KEY_WEIGHT + (long) check.weightOf(batch.get(batch.size() - 1));
                    }
                    check.check(batch, context);
                }
                return context.finish();
            }
        };
    }

    PartitionTask<Iterator<EventSetMember>, AuditFindings> eventSetTask(boolean withExtraMembers) {
        return onWholeSets(task(new EventSetCheck(withExtraMembers)));
    }

    /** Reads each set into memory. */
    static PartitionTask<Iterator<EventSetMember>, AuditFindings> onWholeSets(
            PartitionTask<List<EventSetMember>, AuditFindings> task) {
        return sets -> task.run(new Iterator<>() {
            @Override
            public boolean hasNext() {
                return sets.hasNext();
            }

            @Override
            public List<EventSetMember> next() {
                List<EventSetMember> members = new ArrayList<>();
                sets.next().forEachRemaining(members::add);
                return members;
            }
        });
    }
}
