package dev.openrec.rebuild;

import dev.openrec.core.feature.Catalog;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.snapshot.Snapshot;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.generation.RebuildGeneration;
import dev.openrec.history.generation.SnapshotParquetFile;
import dev.openrec.rebuild.recompute.BatchRedisKeyFilter;
import dev.openrec.rebuild.recompute.EntityEvents;
import dev.openrec.rebuild.recompute.PartitionTask;
import dev.openrec.rebuild.recompute.RecomputedServingData;
import dev.openrec.rebuild.spark.BatchSparkSession;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Computes every entity's snapshot on Spark, and writes the snapshots to a generation's Parquet files. */
final class RebuildSnapshotWriter {
    private RebuildSnapshotWriter() {}

    /** The files that one task or all tasks wrote, with statistics. Events are counted in the users' snapshots. */
    static final class Output implements Serializable {
        final List<SnapshotParquetFile> files = new ArrayList<>();
        final Map<String, Long> snapshotsByKind = new LinkedHashMap<>();
        long countedEvents;
        private long newestEventTime = -1;
        private String busiestUser = "";
        private long busiestUserEvents;

        Output() {
            Stream.of(EntityKind.values()).forEach(kind -> snapshotsByKind.put(kind.toString(), 0L));
        }

        @Nullable
        Long newestCountedEvent() {
            return newestEventTime < 0 ? null : newestEventTime;
        }

        @Nullable
        EntityRef busiestUser() {
            return busiestUserEvents == 0 ? null : new EntityRef(EntityKind.USER, busiestUser);
        }

        private Snapshot count(Snapshot snapshot) {
            snapshotsByKind.merge(snapshot.entity().kind().toString(), 1L, Long::sum);
            if (snapshot.entity().kind() == EntityKind.USER && snapshot.eventCount() > 0) {
                countedEvents += snapshot.eventCount();
                newestEventTime = Math.max(newestEventTime, snapshot.lastEventTime());
                keepIfBusiest(snapshot.entity().id(), snapshot.eventCount());
            }
            return snapshot;
        }

        private void addAll(Output other) {
            files.addAll(other.files);
            other.snapshotsByKind.forEach((kind, count) -> snapshotsByKind.merge(kind, count, Long::sum));
            countedEvents += other.countedEvents;
            newestEventTime = Math.max(newestEventTime, other.newestEventTime);
            keepIfBusiest(other.busiestUser, other.busiestUserEvents);
        }

        private void keepIfBusiest(String user, long events) {
            if (events > busiestUserEvents) {
                busiestUser = user;
                busiestUserEvents = events;
            }
        }
    }

    static Output write(
            BatchJobContext context,
            RecomputedServingData data,
            EntityEvents.SnapshotSpec spec,
            RebuildGeneration generation) {
        Catalog catalog = context.catalog();
        // Each task writes its own file, because Spark's writer would copy a very large snapshot several times.
        PartitionTask<EntityEvents, Output> writeFile = entities -> {
            TaskContext task = TaskContext.get();
            SnapshotParquetFile file = generation.newSnapshotFile(task.partitionId(), task.taskAttemptId());
            Output output = new Output();
            file.write(PeekingIterator.mapping(entities, entity -> output.count(entity.snapshot(catalog, spec))));
            output.files.add(file);
            return output;
        };
        Output total = new Output();
        context.cluster()
                .runStep(
                        "Computing features",
                        () -> BatchSparkSession.runOnEachPartition(data.entities(BatchRedisKeyFilter.ALL), writeFile))
                .forEach(total::addAll);
        return total;
    }
}
