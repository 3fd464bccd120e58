package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.kafka.KafkaTopicClient;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamContext;

/** One consumer, with its state in RocksDB. */
public final class LightEngine implements StreamEngine {
    private final StreamPlugin.Factory plugins;

    public LightEngine(StreamPlugin.Factory plugins) {
        this.plugins = plugins;
    }

    @Override
    public boolean run(
            StreamRequest request,
            StreamContext context,
            LocalStateFolder folder,
            LeasedDataFolder archive,
            LightEngineSupervisor.StopSignal stop) {
        try (RocksDbStore state = RocksDbStore.open(folder.path(), context.progress());
                StreamPlugin plugin = plugins.start(
                        context, folder.path(), path -> RocksDbStore.open(path, ProgressListener.SILENT))) {
            LightEngineStores stores = new LightEngineStores(
                    state,
                    archive,
                    () -> new KafkaTopicClient(request.kafka()),
                    // Only at the start: a folder that adopts Redis later has the last word.
                    () -> request.connectRedis(
                            context.metrics().lastCheckpoint().isEmpty()),
                    request.hbase() == null ? null : () -> requireNonNull(request.connectHBase()),
                    plugin);
            boolean published = new LightEngineSupervisor(context, stores, stop).run();
            if (published && request.policy().untilCaughtUp()) {
                plugin.finish();
            }
            return published;
        }
    }
}
