package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.feature.Catalog;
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
import dev.openrec.stream.recovery.RequiredState;
import dev.openrec.stream.recovery.RestoredStateSummary;
import dev.openrec.stream.recovery.ServedCatalog;
import dev.openrec.stream.recovery.StartupChecks;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.StateContentSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Starts a {@link LightEngineLoop} from the state's last commit, and starts another after each outage. */
public final class LightEngineSupervisor {
    private static final Duration STANDBY_POLL_INTERVAL = Duration.ofMillis(50);

    private final StreamContext context;
    private final LightEngineBackends stores;
    private final StreamDataFolder folder;
    private final StateSwitch stateSwitch;
    private final StopSignal stop;
    private final OutageTracker outages;
    private @Nullable LightEngineState opened;

    public LightEngineSupervisor(
            StreamContext context, LightEngineBackends stores, StateSwitch stateSwitch, StopSignal stop) {
        this.context = context;
        this.stores = stores;
        this.folder = stores.folder();
        this.stateSwitch = stateSwitch;
        this.stop = stop;
        this.outages = new OutageTracker(context, folder);
    }

    /** Runs until it is stopped or has caught up, and returns whether everything that it read was published. */
    public boolean run() {
        return outages.runWithRestarts(stop, this::runAttempt);
    }

    private boolean runAttempt() {
        stateSwitch.promoteIfReady(folder);
        try (TopicConsumer topics = stores.topics().get();
                StreamRedisStore serving = stores.serving().get();
                HBaseEntityTables rows =
                        stores.rows() == null ? null : stores.rows().get();
                LightEngineLoop loop = start(topics, serving, rows)) {
            stepUntilDone(loop);
            loop.checkpointDurably();
            serving.checkIntact();
            return loop.isIdle()
                    && !(context.options().untilCaughtUp()
                            && loop.requiredState().isPresent());
        } finally {
            // Frees the uncommitted changes while the stream waits for its next attempt.
            opened = null;
        }
    }

    /** A run that stops when it has caught up first waits for the state that the data folder needs. */
    private void stepUntilDone(LightEngineLoop loop) {
        while (true) {
            boolean caughtUp = context.options().untilCaughtUp() && loop.isIdle();
            Optional<RequiredState> required = loop.requiredState();
            if ((caughtUp && required.isEmpty()) || stop.await(caughtUp ? STANDBY_POLL_INTERVAL : Duration.ZERO)) {
                return;
            }
            if (stateSwitch.advance(required)) {
                loop.checkpointDurably();
                throw required.orElseThrow().restart();
            }
            loop.step();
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
        plan.monitor().catalog().record();
        CheckpointCommitter committer =
                new CheckpointCommitter(context, folder, topics::commit, state.files(), plan.checkpoint());
        StreamListener listener = state.attachListener(stores.plugin(), sink::writeNow);
        try {
            SeedLoader.loadIfEmpty(state, folder, plan.unread(), context, stop);
            serving.reconnectIfIdle();
        } catch (RuntimeException e) {
            listener.close();
            throw e;
        }
        return new LightEngineLoop(context, folder, state, plan, sink, committer, listener, outages);
    }

    private RestoredStateSummary openState() {
        StateContentSettings settings = context.options().stateSettings();
        String pluginLayout = stores.plugin().stateLayout();
        Instant now = context.clock().instant();
        Catalog catalog = ServedCatalog.choose(
                folder,
                candidate -> LightEngineState.canResume(stores.state(), settings, pluginLayout, candidate, now));
        opened = LightEngineState.open(stores.state(), settings, pluginLayout, catalog, now, context.progress());
        return opened.asRestored(stores.state().toString());
    }

    private RestoredStateSummary discardState(String reason) {
        context.progress().warn("The state " + reason + ", so it is made again from history and Kafka.");
        stores.state().clear();
        return openState();
    }
}
