package dev.openrec.flink.job;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Strings;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.DataFolderAndRedisMonitor;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.recovery.RequiredState;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The process in which the job's coordinator runs. The methods behave as a Flink cluster's job manager needs them to,
 * and the embedded engine overrides them.
 */
public abstract class CoordinatorHost {
    /** Whether everything that a job had read was in Redis and HBase when the job ended. */
    public enum JobOutcome {
        ALL_PUBLISHED,
        NOT_ALL_PUBLISHED
    }

    /** Flink serializes a job even within one process, so an embedded job looks its host up by the run's id. */
    private static final Map<String, CoordinatorHost> EMBEDDED = new ConcurrentHashMap<>();

    private static final Logger LOG = LoggerFactory.getLogger("dev.openrec");
    private static final ProgressListener FLINK_LOG = new ProgressListener() {
        @Override
        public void note(String message) {
            LOG.info("{}", Strings.escapeControls(message));
        }

        @Override
        public void warn(String message) {
            LOG.warn("{}", Strings.escapeControls(message));
        }

        @Override
        public void advance(String step, long done, long total) {}
    };

    private final StreamContext context;
    private final LeasedDataFolder folder;
    private final OutageTracker outages;
    private final String stateLocation;

    protected CoordinatorHost(StreamContext context, LeasedDataFolder folder, String stateLocation) {
        this.context = context;
        this.folder = folder;
        this.outages = new OutageTracker(context, folder);
        this.stateLocation = stateLocation;
    }

    protected static void register(String runId, CoordinatorHost embedded) {
        EMBEDDED.put(runId, embedded);
    }

    protected static void unregister(String runId) {
        EMBEDDED.remove(runId);
    }

    /** Returns the embedded host of the job if it has one, and otherwise a new host for a job manager. */
    public static CoordinatorHost of(FlinkJobSpec spec) {
        CoordinatorHost embedded = EMBEDDED.get(spec.runId());
        if (embedded != null) {
            return embedded;
        }
        HistoryFileListenerFactory.Listener listener = spec.fileListeners().create(FLINK_LOG);
        // Flink lets only one job manager lead a job, so a new leader with the same run id may take the lease at once.
        LeasedDataFolder folder = new LeasedDataFolder(spec.request().data(), spec.runId(), listener, FLINK_LOG);
        return new CoordinatorHost(contextOf(spec), folder, "the job's checkpoint or savepoint") {
            @Override
            public void release() {
                folder.close();
                listener.close();
            }
        };
    }

    /** All parts of an embedded job share one context. On a cluster, each part gets its own. */
    static StreamContext contextOf(FlinkJobSpec spec) {
        CoordinatorHost embedded = EMBEDDED.get(spec.runId());
        return embedded != null
                ? embedded.context
                : new StreamContext(
                        spec.request().options(), Clock.systemUTC(), FLINK_LOG, new StreamMetrics(Instant.now()));
    }

    public StreamContext context() {
        return context;
    }

    public LeasedDataFolder folder() {
        return folder;
    }

    public OutageTracker outages() {
        return outages;
    }

    /** Says where the state is stored, for error messages. */
    public String stateLocation() {
        return stateLocation;
    }

    /** A job manager only loads a generation as it is stored, and leaves all computing to the task managers. */
    public Optional<StateSeed> openSeed(StateSeedRequest request) {
        return folder.openStoredSeed(request);
    }

    /** Whether the host discards a state itself, when the job fails with an {@link IncompatibleStateException}. */
    public boolean canDeleteCheckpoints() {
        return false;
    }

    /** On a cluster, users stop the job through Flink instead. */
    public boolean isStopRequested() {
        return false;
    }

    /**
     * Returns whether the job must now end, so that another can start with the required state. A cluster cannot make a
     * standby state, so after a removal this restarts the job at once. For a new catalog it reports a problem, since only
     * the user can replace the job.
     *
     * @param required see {@link DataFolderAndRedisMonitor#requiredState}
     */
    public boolean advanceStateSwitch(Optional<RequiredState> required) {
        if (required.filter(RequiredState::followsRemoval).isPresent()) {
            throw required.get().restart();
        }
        if (required.isPresent() && context.options().untilCaughtUp()) {
            throw new IncompatibleStateException();
        }
        context.reportProblems(
                StreamMetrics.Store.CATALOG,
                required
                        .map(
                                next -> "The job serves the old definitions, since its state does not suit "
                                        + next.catalog().stamp()
                                        + ". Run 'openrec rebuild', and then submit the job again without a checkpoint or savepoint.")
                        .stream()
                        .toList());
        return false;
    }

    /** On a cluster, the coordinator cannot trigger a checkpoint, and waits for the next periodic one. */
    public void requestCheckpoint() {}

    /**
     * Is called after the last commit. Returns false if this host cannot end the job. The coordinator then ends it by
     * telling the readers to finish.
     */
    public boolean endJob(JobOutcome outcome) {
        return false;
    }

    /** Is called when the coordinator ends. The embedded host keeps the lease for its next attempt. */
    public void release() {}
}
