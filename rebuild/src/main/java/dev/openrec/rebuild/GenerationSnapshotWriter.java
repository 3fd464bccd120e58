package dev.openrec.rebuild;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.generation.Generation;
import dev.openrec.history.generation.SnapshotParquetFile;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.recompute.ServedKeyFilter;
import dev.openrec.rebuild.spark.PartitionTask;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import java.io.Serializable;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** The second pass of a rebuild: writes a generation's snapshots. */
public final class GenerationSnapshotWriter {
    private GenerationSnapshotWriter() {}

    public record Result(
            List<SnapshotParquetFile> files,
            Map<String, Long> snapshots,
            long countedEvents,
            @Nullable Long newestCountedEvent,
            @Nullable Entity busiestUser) {}

    /** Counts the snapshots in one task's file. */
    private static final class TaskOutput implements Serializable {
        final SnapshotParquetFile file;
        final Map<EntityKind, Long> snapshots = new EnumMap<>(EntityKind.class);
        long userEvents;
        long newestEvent = -1;
        String busiestUser = "";
        long busiestUserEvents;

        TaskOutput(SnapshotParquetFile file) {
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

    static Result run(
            SparkCluster cluster,
            RecomputedServingData all,
            Catalog catalog,
            EntityEvents.SnapshotSpec view,
            Generation generation) {
        // Tasks write their files themselves: Spark's writer would copy a hot entity's snapshot several times.
        PartitionTask<EntityEvents, TaskOutput> write = activities -> {
            TaskContext task = TaskContext.get();
            TaskOutput written = new TaskOutput(generation.newSnapshotFile(task.partitionId(), task.taskAttemptId()));
            written.file.write(
                    PeekingIterator.mapping(activities, activity -> written.count(activity.snapshot(catalog, view))));
            return written;
        };
        return total(cluster.runStep(
                "Computing features", () -> SparkCluster.runOnEachPartition(all.entities(ServedKeyFilter.ALL), write)));
    }

    private static Result total(List<TaskOutput> tasks) {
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
