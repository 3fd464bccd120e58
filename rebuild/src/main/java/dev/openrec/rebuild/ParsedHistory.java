package dev.openrec.rebuild;

import dev.openrec.core.message.Message;
import dev.openrec.stores.history.Slice;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaRDD;

/** Slices of history as messages on Spark, with an account of their junk. */
public final class ParsedHistory {
    private static final long SMALLEST_TASK_BYTES = 1 << 20;

    private final Cluster cluster;
    private final List<Slice> slices;
    private final TaskResults<HistoryParser.Result> parsed;

    public ParsedHistory(Cluster cluster, List<Slice> slices) {
        this.cluster = cluster;
        this.slices = slices;
        this.parsed = new TaskResults<>(cluster);
    }

    public JavaRDD<Message> messages() {
        long bytes = slices.stream().mapToLong(Slice::bytes).sum();
        List<List<Slice>> tasks =
                Slice.inTasks(slices, Math.max(SMALLEST_TASK_BYTES, bytes / (2L * cluster.partitions())));
        TaskResults<HistoryParser.Result> results = parsed;
        return cluster.context().parallelize(tasks, tasks.size()).flatMap(some -> new HistoryParser(some, results));
    }

    /** Junk included. Like the counts below, it is known once the messages have been read. */
    public long lines() {
        return parsed.sum(HistoryParser.Result::lines);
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
