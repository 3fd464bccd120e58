package dev.openrec.flink.job;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stores.folder.Catalogs;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.records.Records;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Vitals;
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
 * @param run names one submission, or one embedded process
 * @param layout whatever decides what the state keeps; no state of another layout can be used
 * @param flushInterval from a key's first change to its snapshot; zero for a snapshot on every element
 */
public record JobSpec(String run, StreamRequest request, String layout, Duration flushInterval, NewFiles newFiles)
        implements Serializable {
    /** Of what only Flink's state has. Raise it with any change to that, as {@link Records#FORMAT} is for the rest. */
    private static final int FORMAT = 2;

    private static final long MOST_BUFFERED_BYTES = 64 << 20;

    /** For the catalog that is in use now. */
    public static JobSpec of(String run, StreamRequest request, Duration flushInterval, NewFiles newFiles) {
        return new JobSpec(
                run, request, layoutOf(request, new Catalogs(request.data()).inUse()), flushInterval, newFiles);
    }

    /** The one in use now. It may have changed since the job began, as long as it has the job's layout. */
    public Catalog catalog() {
        Catalog catalog = new Catalogs(request.data()).inUse();
        if (!layoutOf(request, catalog).equals(layout)) {
            throw new SuppressRestartsException(new UnfitState());
        }
        return catalog;
    }

    /** A task's. On a cluster, the counts that it names are Flink's metrics. */
    public Context contextFor(MetricGroup metrics, Vitals.Count... counts) {
        Context context =
                Hosts.embedded(run).map(Host::context).orElseGet(() -> ClusterHost.newContext(request.policy()));
        for (Vitals.Count count : counts) {
            gauge(
                    metrics,
                    count.name().toLowerCase(Locale.ROOT),
                    () -> context.vitals().get(count));
        }
        return context;
    }

    public static void gauge(MetricGroup metrics, String name, Gauge<Long> value) {
        metrics.addGroup("openrec").gauge(name, value);
    }

    public Workspace staging() {
        return Workspace.ofStreamTasks(request.data(), run);
    }

    /** How much one operator may hold on the heap, which it shares with four more in each slot. */
    public static long bufferBytes(StreamingRuntimeContext task) {
        int slots = task.getTaskManagerRuntimeInfo().getConfiguration().get(TaskManagerOptions.NUM_TASK_SLOTS);
        return Math.min(MOST_BUFFERED_BYTES, Runtime.getRuntime().maxMemory() / (8L * slots));
    }

    private static String layoutOf(StreamRequest request, Catalog catalog) {
        return FORMAT + " " + Records.FORMAT + " " + request.policy().shape().layoutFor(catalog);
    }
}
