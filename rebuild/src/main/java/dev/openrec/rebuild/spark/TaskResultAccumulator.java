package dev.openrec.rebuild.spark;

import java.io.Serializable;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.util.CollectionAccumulator;

/** Collects one small result from each task of a stage. A task that Spark runs twice counts once. */
public final class TaskResultAccumulator<T extends Serializable> implements Serializable {
    private final CollectionAccumulator<Reported<T>> reported;

    private record Reported<T>(int partition, T result) implements Serializable {}

    public TaskResultAccumulator(BatchSparkSession cluster) {
        reported = cluster.session().sparkContext().collectionAccumulator();
    }

    /** A task calls this when it has finished its partition. */
    public void report(T result) {
        reported.add(new Reported<>(TaskContext.getPartitionId(), result));
    }

    /** Returns the results in order of partition. */
    public List<T> all() {
        SortedMap<Integer, T> byPartition = new TreeMap<>();
        reported.value().forEach(report -> byPartition.put(report.partition(), report.result()));
        return List.copyOf(byPartition.values());
    }

    public long sum(ToLongFunction<T> count) {
        return all().stream().mapToLong(count).sum();
    }
}
