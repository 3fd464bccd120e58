package dev.openrec.rebuild;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.stores.generation.Generation;
import dev.openrec.stores.generation.SnapshotFile;
import java.io.Serializable;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** The second pass of a rebuild: writes a generation's snapshots. */
final class Folding {
    private Folding() {}

    record Result(
            List<SnapshotFile> files,
            Map<String, Long> snapshots,
            long countedEvents,
            @Nullable Long newestCountedEvent,
            @Nullable Entity busiestUser) {}

    /** Counts the snapshots in one task's file. */
    private static final class Written implements Serializable {
        final SnapshotFile file;
        final Map<EntityKind, Long> snapshots = new EnumMap<>(EntityKind.class);
        long userEvents;
        long newestEvent = -1;
        String busiestUser = "";
        long busiestUserEvents;

        Written(SnapshotFile file) {
            this.file = file;
        }

        Snapshot count(Snapshot snapshot) {
            snapshots.merge(snapshot.entity().kind(), 1L, Long::sum);
            if (snapshot.entity().kind() == EntityKind.USER && snapshot.eventCount() > 0) {
                userEvents += snapshot.eventCount();
                newestEvent = Math.max(newestEvent, snapshot.lastEventTime());
                if (snapshot.eventCount() > busiestUserEvents) {
                    busiestUserEvents = snapshot.eventCount();
                    busiestUser = snapshot.entity().id();
                }
            }
            return snapshot;
        }
    }

    static Result run(Cluster cluster, Recomputed all, Catalog catalog, Activity.View view, Generation generation) {
        // Tasks write their files themselves: Spark's writer would copy a hot entity's snapshot several times.
        Task<Activity, Written> write = activities -> {
            TaskContext task = TaskContext.get();
            Written written = new Written(generation.newSnapshotFile(task.partitionId(), task.taskAttemptId()));
            written.file.write(Cursor.mapping(activities, activity -> written.count(activity.snapshot(catalog, view))));
            return written;
        };
        return total(cluster.step(
                "Computing features",
                () -> Cluster.collect(all.eventsOf(Selection.ALL).activities(), write)));
    }

    private static Result total(List<Written> tasks) {
        Map<String, Long> snapshots = new LinkedHashMap<>();
        for (EntityKind kind : EntityKind.values()) {
            snapshots.put(
                    kind.toString(),
                    tasks.stream()
                            .mapToLong(task -> task.snapshots.getOrDefault(kind, 0L))
                            .sum());
        }
        long newest = tasks.stream().mapToLong(task -> task.newestEvent).max().orElse(-1);
        Entity busiest = tasks.stream()
                .filter(task -> task.busiestUserEvents > 0)
                .max(Comparator.comparingLong(task -> task.busiestUserEvents))
                .map(task -> new Entity(EntityKind.USER, task.busiestUser))
                .orElse(null);
        return new Result(
                tasks.stream().map(task -> task.file).toList(),
                snapshots,
                tasks.stream().mapToLong(task -> task.userEvents).sum(),
                newest < 0 ? null : newest,
                busiest);
    }
}
