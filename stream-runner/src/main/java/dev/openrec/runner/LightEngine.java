package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.runner.standby.RocksDbStandbyStates;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.kafka.KafkaTopicConsumer;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.recovery.StateSwitch;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;

/** Runs the stream in one process, with one Kafka consumer and its state in RocksDB. */
public record LightEngine(StreamPlugin.Factory plugins) implements StreamEngine {
    @Override
    public boolean run(
            StreamJobConfig request,
            StreamContext context,
            LocalStateFolder state,
            LeasedDataFolder folder,
            StopSignal stop)
            throws IOException {
        state.deleteStateIn(LocalStateFolder.FLINK_FOLDER);
        try (RocksDbStore store = RocksDbStore.open(state.path(), context.progress());
                StreamPlugin plugin =
                        plugins.start(context, state.path(), path -> RocksDbStore.open(path, ProgressListener.SILENT));
                StateSwitch stateSwitch =
                        new StateSwitch(context, new RocksDbStandbyStates(store, state, request.data(), plugin))) {
            LightEngineBackends stores = new LightEngineBackends(
                    store,
                    folder,
                    () -> new KafkaTopicConsumer(request.kafka()),
                    () -> request.connectRedis(context.startKind()),
                    request.hbase() == null ? null : () -> requireNonNull(request.connectHBase()),
                    plugin);
            boolean allPublished = new LightEngineSupervisor(context, stores, stateSwitch, stop).run();
            if (allPublished && request.options().untilCaughtUp()) {
                plugin.finish();
            }
            return allPublished;
        }
    }
}
