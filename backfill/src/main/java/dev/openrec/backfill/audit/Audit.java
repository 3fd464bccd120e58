package dev.openrec.backfill.audit;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.serving.Fence;
import dev.openrec.core.serving.NewItems;
import dev.openrec.core.serving.SetMember;
import dev.openrec.core.snapshot.Tiling;
import dev.openrec.rebuild.Activity;
import dev.openrec.rebuild.Task;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.redis.RedisAddress;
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
 * @param rechecks whether tasks list the keys that are newer or were repaired, for {@link BusyKeys}
 */
record Audit(
        RedisAddress redis,
        Fence fence,
        Catalog catalog,
        NewItems newItems,
        Tiling tiling,
        boolean repairs,
        boolean prunes,
        double writesPerSecond,
        @Nullable Location extraFolder,
        boolean rechecks)
        implements Serializable {
    /** A batch has a key for each 25 of this. It must be no more than an activity holds in memory. */
    private static final int BATCH_WEIGHT = Activity.EVENTS_HELD;

    private static final int KEY_WEIGHT = 25;

    /** Checks keys of one kind. */
    interface Check<T> extends Serializable {
        void check(List<T> batch, Desk desk);

        /** Roughly how many events, members or kilobytes it holds. */
        int weightOf(T one);
    }

    /** Takes a partition in batches, so that Redis is read many keys at a time. */
    <T> Task<T, Findings> task(Check<T> check) {
        return partition -> {
            try (Desk desk = new Desk(this)) {
                while (partition.hasNext()) {
                    List<T> batch = new ArrayList<>();
                    for (long weight = 0; weight < BATCH_WEIGHT && partition.hasNext(); ) {
                        batch.add(partition.next());
                        weight += KEY_WEIGHT + (long) check.weightOf(batch.get(batch.size() - 1));
                    }
                    check.check(batch, desk);
                }
                return desk.finish();
            }
        };
    }

    Task<Iterator<SetMember>, Findings> eventSets(boolean withExtraMembers) {
        return onWholeSets(task(new EventSetCheck(withExtraMembers)));
    }

    /** Reads each set into memory. */
    static Task<Iterator<SetMember>, Findings> onWholeSets(Task<List<SetMember>, Findings> task) {
        return sets -> task.run(new Iterator<>() {
            @Override
            public boolean hasNext() {
                return sets.hasNext();
            }

            @Override
            public List<SetMember> next() {
                List<SetMember> members = new ArrayList<>();
                sets.next().forEachRemaining(members::add);
                return members;
            }
        });
    }
}
