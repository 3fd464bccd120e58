package dev.openrec.flink.job;

import dev.openrec.core.Progress;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.Outages;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.run.Vitals;
import java.time.Clock;

/** A job manager. Flink stops the job there, and notes go to its log. */
final class ClusterHost implements Host {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger("dev.openrec");

    private static final Progress LOGGED = new Progress() {
        @Override
        public void note(String message) {
            LOG.info("{}", message);
        }

        @Override
        public void advance(String step, long done, long total) {}
    };

    private final Context context;
    private final NewFiles.Listener listener;
    private final FolderArchive archive;
    private final Outages outages;

    ClusterHost(JobSpec spec) {
        context = newContext(spec.request().policy());
        listener = spec.newFiles().listen(LOGGED);
        // Flink lets one job manager lead a job, so the last to hold this seat need not be waited for.
        archive = new FolderArchive(spec.request().data(), spec.run(), listener, LOGGED);
        outages = new Outages(context, archive);
    }

    static Context newContext(Policy policy) {
        Clock clock = Clock.systemUTC();
        return new Context(policy, clock, LOGGED, new Vitals(clock.instant()));
    }

    @Override
    public Context context() {
        return context;
    }

    @Override
    public FolderArchive archive() {
        return archive;
    }

    @Override
    public Outages outages() {
        return outages;
    }

    @Override
    public String stateName() {
        return "the job's checkpoint or savepoint";
    }

    @Override
    public boolean isStopAsked() {
        return false;
    }

    @Override
    public void askForCheckpoint() {}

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
