package dev.openrec.stream;

import dev.openrec.stores.folder.DataFolder;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stream.run.Policy;
import dev.openrec.stream.source.KafkaAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What to stream, and where to.
 *
 * @param hbase null to leave HBase alone
 * @param adopt whether to write to a Redis that another folder feeds
 * @param metrics where to serve them; null for nowhere
 */
public record StreamRequest(
        KafkaAddress kafka,
        RedisAddress redis,
        @Nullable HBaseAddress hbase,
        DataFolder data,
        Path state,
        boolean adopt,
        @Nullable InetSocketAddress metrics,
        Policy policy) {}
