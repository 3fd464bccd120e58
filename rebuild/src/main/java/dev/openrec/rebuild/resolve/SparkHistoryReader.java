package dev.openrec.rebuild.resolve;

import dev.openrec.core.message.Message;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryMessageCursor;
import dev.openrec.history.log.InvalidHistoryLineCounts;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.CurrentSparkTask;
import dev.openrec.rebuild.spark.TaskResultAccumulator;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/** Reads slices of history on Spark as parsed messages, and counts the lines that are not valid messages. */
public final class SparkHistoryReader {
    private static final long SMALLEST_TASK_BYTES = 1 << 20;

    private final BatchSparkSession cluster;
    private final List<HistoryFileSlice> slices;
    private final TaskResultAccumulator<TaskCounts> counts;

    private record TaskCounts(long lines, InvalidHistoryLineCounts junk) implements Serializable {}

    public SparkHistoryReader(BatchSparkSession cluster, List<HistoryFileSlice> slices) {
        this.cluster = cluster;
        this.slices = slices;
        this.counts = new TaskResultAccumulator<>(cluster);
    }

    public JavaRDD<Message> messages() {
        long bytes = slices.stream().mapToLong(HistoryFileSlice::bytes).sum();
        List<List<HistoryFileSlice>> tasks = HistoryFileSlice.groupIntoTasks(
                slices, Math.max(SMALLEST_TASK_BYTES, bytes / (2L * cluster.partitions())));
        TaskResultAccumulator<TaskCounts> results = counts;
        return cluster.context().parallelize(tasks, tasks.size()).flatMap(task -> read(task, results));
    }

    /** Includes junk. Like {@link #junk}, the count is complete only after Spark has read the messages. */
    public long lines() {
        return counts.sum(TaskCounts::lines);
    }

    public InvalidHistoryLineCounts junk() {
        InvalidHistoryLineCounts junk = new InvalidHistoryLineCounts();
        counts.all().forEach(task -> junk.addAll(task.junk()));
        return junk;
    }

    private static Iterator<Message> read(List<HistoryFileSlice> slices, TaskResultAccumulator<TaskCounts> results) {
        HistoryMessageCursor cursor = new HistoryMessageCursor(slices);
        CurrentSparkTask.onCompletion(cursor::close);
        return PeekingIterator.generate(() -> {
            Message message = cursor.next();
            if (message == null) {
                results.report(new TaskCounts(cursor.lines(), cursor.junk()));
            }
            return message;
        });
    }
}
