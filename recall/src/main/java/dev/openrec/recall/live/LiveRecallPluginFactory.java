package dev.openrec.recall.live;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.AsOfTime;
import dev.openrec.recall.model.UserRecommendationSettings;
import dev.openrec.recall.store.HBaseRecommendationTable;
import dev.openrec.recall.store.RecallBuildPublisher;
import dev.openrec.recall.store.RecallBuildRestorer;
import dev.openrec.recall.store.RecallBuildStore;
import dev.openrec.recall.store.RecallKeys;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.batch.RedisTakeoverOptions;
import dev.openrec.stream.StreamJobConfig;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** Plugs recall into a stream that runs on the real stores. */
public record LiveRecallPluginFactory(StreamJobConfig request, UserRecommendationSettings rules)
        implements StreamPlugin.Factory {
    @Override
    public StreamPlugin start(StreamContext context, Path stateFolder, Function<Path, DurableKeyValueStore> openStore) {
        RedisBatchPass redis =
                RedisBatchPass.writing(request.ownership(), RedisTakeoverOptions.NONE, ProgressListener.SILENT);

        RecallModelLoader models = new RecallModelLoader(
                new RecallBuildStore(request.data()),
                stateFolder.resolve("recall"),
                openStore,
                context.clock(),
                context.progress());
        RedisRecallSetWatchdog watchdog = RedisRecallSetWatchdog.start(
                new RecallBuildRestorer(
                        request.data(), new RecallBuildPublisher(redis, null, RecallKeys.DEFAULT_I2I_TABLE)),
                context);
        return new RecommendationStreamPlugin(
                context, rules, models, request.hbase() == null ? null : this::connectHBase) {
            @Override
            public void finish() {
                watchdog.restoreNow();
            }

            @Override
            public void close() {
                watchdog.close();
                models.close();
            }
        };
    }

    /** The HBase tables that a run would create for recall. */
    public List<String> missingTables() {
        if (request.hbase() == null) {
            return List.of();
        }
        try (HBaseRecommendationTable table = connectHBase()) {
            return table.missingTables();
        }
    }

    private HBaseRecommendationTable connectHBase() {
        // Lists expire relative to the user's latest action, whose time may be ahead of the clock.
        Duration timeToLive = rules.expiry().plusSeconds(AsOfTime.Now.MAX_SECONDS_AHEAD);
        return new HBaseRecommendationTable(requireNonNull(request.hbase()), StreamJobConfig.HBASE_TIMEOUT, timeToLive);
    }
}
