package dev.openrec.flink.job;

import dev.openrec.core.feature.Catalog;
import dev.openrec.history.folder.FeatureCatalogStore;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.StateStore;
import java.io.Serializable;
import java.time.Duration;
import java.util.Locale;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;

/**
 * What the job is to do. It travels in the job graph, and never in Flink's configuration, since it holds secrets.
 *
 * @param runId names one submission, or one embedded process
 * @param layout whatever decides what the state keeps; no state of another layout can be used
 * @param flushInterval from a key's first change to its snapshot; zero for a snapshot on every element
 */
public record FlinkJobSpec(
        String runId,
        StreamRequest request,
        String layout,
        Duration flushInterval,
        HistoryFileListenerFactory fileListeners)
        implements Serializable {
    /** Of what only Flink's state has. Raise it with any change to that, as {@link StateStore#FORMAT} is for the rest. */
    private static final int FORMAT = 2;

    private static final long MAX_BUFFER_BYTES = 64 << 20;

    /** For the catalog that is in use now. */
    public static FlinkJobSpec of(
            String run, StreamRequest request, Duration flushInterval, HistoryFileListenerFactory fileListeners) {
        return new FlinkJobSpec(
                run,
                request,
                layoutOf(request, new FeatureCatalogStore(request.data()).inUse()),
                flushInterval,
                fileListeners);
    }

    /** The one in use now. It may have changed since the job began, as long as it has the job's layout. */
    public Catalog catalog() {
        Catalog catalog = new FeatureCatalogStore(request.data()).inUse();
        if (!layoutOf(request, catalog).equals(layout)) {
            throw new SuppressRestartsException(new IncompatibleStateException());
        }
        return catalog;
    }

    /** A task's. On a cluster, the counts that it names are Flink's metrics. */
    public StreamContext contextFor(MetricGroup metrics, StreamMetrics.Counter... counts) {
        StreamContext context = CoordinatorHost.contextOf(this);
        for (StreamMetrics.Counter count : counts) {
            gauge(
                    metrics,
                    count.name().toLowerCase(Locale.ROOT),
                    () -> context.metrics().get(count));
        }
        return context;
    }

    public static void gauge(MetricGroup metrics, String name, Gauge<Long> value) {
        metrics.addGroup("openrec").gauge(name, value);
    }

    public JobWorkspace staging() {
        return JobWorkspace.ofStreamTasks(request.data(), runId);
    }

    /** How much one operator may hold on the heap, which it shares with four more in each slot. */
    public static long bufferBytes(StreamingRuntimeContext task) {
        int slots = task.getTaskManagerRuntimeInfo().getConfiguration().get(TaskManagerOptions.NUM_TASK_SLOTS);
        return Math.min(MAX_BUFFER_BYTES, Runtime.getRuntime().maxMemory() / (8L * slots));
    }

    private static String layoutOf(StreamRequest request, Catalog catalog) {
        return FORMAT + " " + StateStore.FORMAT + " "
                + request.options().stateSettings().layoutFor(catalog);
    }
}
