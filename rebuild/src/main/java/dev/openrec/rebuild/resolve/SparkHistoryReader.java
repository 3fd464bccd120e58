package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.Message;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;

/** Slices of history as messages on Spark, with an account of their junk. */
public final class SparkHistoryReader {
    private static final long SMALLEST_TASK_BYTES = 1 << 20;

    private final SparkCluster cluster;
    private final List<HistoryFileSlice> slices;
    private final TaskResultAccumulator<HistorySliceParser.Result> parsed;

    public SparkHistoryReader(SparkCluster cluster, List<HistoryFileSlice> slices) {
        this.cluster = cluster;
        this.slices = slices;
        this.parsed = new TaskResultAccumulator<>(cluster);
    }

    public JavaRDD<Message> messages() {
        long bytes = slices.stream().mapToLong(HistoryFileSlice::bytes).sum();
        List<List<HistoryFileSlice>> tasks = HistoryFileSlice.groupIntoTasks(
                slices, Math.max(SMALLEST_TASK_BYTES, bytes / (2L * cluster.partitions())));
        TaskResultAccumulator<HistorySliceParser.Result> results = parsed;
        return cluster.context()
                .parallelize(tasks, tasks.size())
                .flatMap(some -> new HistorySliceParser(some, results));
    }

    /** Junk included. Like the counts below, it is known once the messages have been read. */
    public long lines() {
        return parsed.sum(HistorySliceParser.Result::lines);
    }

    /** By reason. */
    public Map<String, Long> junk() {
        Map<String, Long> junk = new TreeMap<>();
        parsed.all().forEach(task -> task.junk().forEach((reason, count) -> junk.merge(reason, count, Long::sum)));
        return junk;
    }

    /** One place and cause for each reason. */
    public Map<String, String> firstJunk() {
        Map<String, String> first = new TreeMap<>();
        parsed.all().forEach(task -> task.firstJunk().forEach(first::putIfAbsent));
        return first;
    }
}
