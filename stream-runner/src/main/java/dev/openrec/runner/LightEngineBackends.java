package dev.openrec.runner;

import dev.openrec.serving.hbase.HBaseEntityTables;
import dev.openrec.serving.redis.StreamRedisStore;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.kafka.TopicConsumer;
import dev.openrec.stream.listener.StreamPlugin;
import dev.openrec.stream.state.DurableKeyValueStore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stores that the light engine uses. Each supplier opens a new connection. {@code rows} is null without HBase. */
public record LightEngineBackends(
        DurableKeyValueStore state,
        StreamDataFolder folder,
        Supplier<TopicConsumer> topics,
        Supplier<StreamRedisStore> serving,
        @Nullable Supplier<HBaseEntityTables> rows,
        StreamPlugin plugin) {}
