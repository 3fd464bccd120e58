package dev.openrec.flink.job;

import dev.openrec.core.ProgressListener;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.runtime.StreamOptions;
import java.time.Clock;

/** A job manager. Flink stops the job there, and notes go to its log. */
final class ClusterCoordinatorHost implements CoordinatorHost {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger("dev.openrec");

    private static final ProgressListener LOGGED = new ProgressListener() {
        @Override
        public void note(String message) {
            LOG.info("{}", message);
        }

        @Override
        public void advance(String step, long done, long total) {}
    };

    private final StreamContext context;
    private final HistoryFileListenerFactory.Listener listener;
    private final LeasedDataFolder archive;
    private final OutageTracker outages;

    ClusterCoordinatorHost(FlinkJobSpec spec) {
        context = newContext(spec.request().policy());
        listener = spec.fileListeners().create(LOGGED);
        // Flink lets one job manager lead a job, so the last to hold this seat need not be waited for.
        archive = new LeasedDataFolder(spec.request().data(), spec.runId(), listener, LOGGED);
        outages = new OutageTracker(context, archive);
    }

    static StreamContext newContext(StreamOptions options) {
        Clock clock = Clock.systemUTC();
        return new StreamContext(options, clock, LOGGED, new StreamMetrics(clock.instant()));
    }

    @Override
    public StreamContext context() {
        return context;
    }

    @Override
    public LeasedDataFolder folder() {
        return archive;
    }

    @Override
    public OutageTracker outages() {
        return outages;
    }

    @Override
    public String stateName() {
        return "the job's checkpoint or savepoint";
    }

    @Override
    public boolean isStopRequested() {
        return false;
    }

    @Override
    public void requestCheckpoint() {}

    @Override
    public boolean finish(boolean published) {
        return false;
    }

    @Override
    public void release() {
        archive.close();
        listener.close();
    }
}
