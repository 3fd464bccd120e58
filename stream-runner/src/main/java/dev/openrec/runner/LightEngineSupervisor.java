package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.runner.publish.LightBatchingSink;
import dev.openrec.runner.state.LightEngineState;
import dev.openrec.runner.state.SeedLoader;
import dev.openrec.serving.hbase.HBaseEntityTables;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.listener.StreamListener;
import dev.openrec.stream.recovery.CheckpointCommitter;
import dev.openrec.stream.recovery.OutageTracker;
import dev.openrec.stream.recovery.RecoveryPlan;
import dev.openrec.stream.recovery.RestoredStateSummary;
import dev.openrec.stream.recovery.StartupChecks;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Starts a {@link LightEngineLoop} from the state's last commit, and starts another after each outage. */
public final class LightEngineSupervisor {
    private final StreamContext context;
    private final LightEngineBackends stores;
    private final StreamDataFolder folder;
    private final StopSignal stop;
    private final OutageTracker outages;
    private @Nullable LightEngineState opened;

    public LightEngineSupervisor(StreamContext context, LightEngineBackends stores, StopSignal stop) {
        this.context = context;
        this.stores = stores;
        this.folder = stores.folder();
        this.stop = stop;
        this.outages = new OutageTracker(context, folder);
    }

    /** Runs until it is stopped or has caught up, and returns whether everything that it read was published. */
    public boolean run() {
        return outages.runWithRestarts(stop, this::runAttempt);
    }

    private boolean runAttempt() {
        try (TopicConsumer topics = stores.topics().get();
                StreamRedisStore serving = stores.serving().get();
                HBaseEntityTables rows =
                        stores.rows() == null ? null : stores.rows().get();
                LightEngineLoop loop = start(topics, serving, rows)) {
            while (!stop.await(Duration.ZERO) && !(context.options().untilCaughtUp() && loop.isIdle())) {
                loop.step();
            }
            loop.checkpointDurably();
            serving.checkIntact();
            return loop.isIdle();
        } finally {
            // Frees the uncommitted changes while the stream waits for its next attempt.
            opened = null;
        }
    }

    private LightEngineLoop start(TopicConsumer topics, StreamRedisStore serving, @Nullable HBaseEntityTables rows) {
        RecoveryPlan plan = new StartupChecks(context, folder, topics, serving, rows, context.startKind())
                .run(openState(), this::discardState, context.progress());
        LightEngineState state = requireNonNull(opened);
        if (context.options().untilCaughtUp()) {
            plan.consumer().stopAtEndOffsets();
        }

        LightBatchingSink sink = new LightBatchingSink(context, folder, plan.unread(), serving, rows, plan.marker());
        CheckpointCommitter committer =
                new CheckpointCommitter(context, folder, topics::commit, state.files(), plan.checkpoint());
        StreamListener listener = state.attachListener(stores.plugin(), sink::writeNow);
        try {
            SeedLoader.loadIfEmpty(state, folder, plan.unread(), context, stop);
        } catch (RuntimeException e) {
            listener.close();
            throw e;
        }
        return new LightEngineLoop(context, folder, state, plan, sink, committer, listener, outages);
    }

    private RestoredStateSummary openState() {
        opened = LightEngineState.open(
                stores.state(),
                context.options().stateSettings(),
                stores.plugin().stateLayout(),
                folder.catalog(),
                context.clock().instant(),
                context.progress());
        return opened.asRestored(stores.state().toString());
    }

    private RestoredStateSummary discardState(String reason) {
        context.progress().warn("The state " + reason + ", so it is made again from history and Kafka.");
        stores.state().clear();
        return openState();
    }
}
