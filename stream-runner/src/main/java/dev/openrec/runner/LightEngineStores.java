package dev.openrec.runner;

import dev.openrec.recall.live.RecallModelSource;
import dev.openrec.recall.store.RecommendationTable;
import dev.openrec.serving.hbase.EntityRowStore;
import dev.openrec.serving.redis.ServingStore;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.TopicClient;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a stream works on. Each supplier makes a new connection; {@code rows} is null without HBase. */
public record LightEngineStores(
        DurableKeyValueStore state,
        StreamDataFolder folder,
        Supplier<TopicClient> topics,
        Supplier<ServingStore> serving,
        @Nullable Supplier<EntityRowStore> rows,
        @Nullable Recall recall) {
    /** What recall needs as well, if it is turned on. */
    public record Recall(RecallModelSource models, @Nullable Supplier<RecommendationTable> rows) {}

    public LightEngineStores with(Recall more) {
        return new LightEngineStores(state, folder, topics, serving, rows, more);
    }
}
