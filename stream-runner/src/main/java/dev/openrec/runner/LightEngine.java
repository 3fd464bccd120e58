package dev.openrec.runner;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.recall.live.RecallModelLoader;
import dev.openrec.recall.live.RedisRecallSetWatchdog;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.recall.store.RecallBuildRestorer;
import dev.openrec.runner.state.RocksDbStore;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.stream.StreamEngine;
import dev.openrec.stream.StreamRequest;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.kafka.KafkaTopicClient;
import dev.openrec.stream.runtime.LocalStateFolder;
import dev.openrec.stream.runtime.StreamContext;

/** One consumer, with its state in RocksDB. */
public final class LightEngine implements StreamEngine {
    @Override
    public boolean run(
            StreamRequest request,
            StreamContext context,
            LocalStateFolder folder,
            LeasedDataFolder archive,
            LightEngineSupervisor.StopSignal stop) {
        try (RocksDbStore state = RocksDbStore.open(folder.path(), context.progress())) {
            LightEngineStores stores = new LightEngineStores(
                    state,
                    archive,
                    () -> new KafkaTopicClient(request.kafka()),
                    // Only at the start: a folder that adopts Redis later has the last word.
                    () -> request.connectRedis(
                            context.metrics().lastCheckpoint().isEmpty()),
                    request.hbase() == null ? null : () -> requireNonNull(request.connectHBase()),
                    null);
            return request.policy().stateSettings().recall() == null
                    ? new LightEngineSupervisor(context, stores, stop).run()
                    : runWithRecall(request, context, folder, stores, stop);
        }
    }

    private static boolean runWithRecall(
            StreamRequest request,
            StreamContext context,
            LocalStateFolder folder,
            LightEngineStores stores,
            LightEngineSupervisor.StopSignal stop) {
        RedisBatchPass redis = new RedisBatchPass(
                request.redis(),
                request.origin(),
                new RedisTakeoverOptions(false, false),
                true,
                ProgressListener.SILENT);
        try (RecallModelLoader models = new RecallModelLoader(
                        request.data(), folder.path().resolve("recall"), context.clock(), context.progress());
                RedisRecallSetWatchdog sets = RedisRecallSetWatchdog.start(
                        new RecallBuildRestorer(request.data(), new RecallBuildPublisher(redis, null)), context)) {
            LightEngineStores.Recall recall = new LightEngineStores.Recall(
                    models, request.hbase() == null ? null : () -> requireNonNull(request.listRows()));
            boolean published = new LightEngineSupervisor(context, stores.with(recall), stop).run();
            if (published && request.policy().untilCaughtUp()) {
                sets.restoreNow();
            }
            return published;
        }
    }
}
