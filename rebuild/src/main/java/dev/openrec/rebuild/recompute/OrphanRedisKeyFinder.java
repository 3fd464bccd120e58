package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.rebuild.resolve.EventStructCodec;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.BatchSparkSession;
import dev.openrec.rebuild.spark.CurrentSparkTask;
import dev.openrec.rebuild.spark.SparkInternalRow;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Finds the Redis keys that no mutation names. It compares on Spark, so neither list of keys has to fit in memory. */
final class OrphanRedisKeyFinder {
    private static final long MAX_RECENT_BYTES = 32 << 20;
    private static final int KEY_OVERHEAD_BYTES = 88;
    private static final String KEY = "key";
    private static final String NAMED = "named";
    private static final StructType KEYS =
            new StructType().add(KEY, DataTypes.StringType).add(NAMED, DataTypes.BooleanType);

    private OrphanRedisKeyFinder() {}

    static JavaRDD<String> find(RedisAddress redis, LedgerDataset ledger, BatchRedisKeyFilter filter) {
        BatchSparkSession cluster = ledger.cluster();
        JavaRDD<SparkInternalRow> stored = cluster.context()
                .parallelize(List.of(redis), 1)
                .flatMap(OrphanRedisKeyFinder::scanPages)
                .flatMap(List::iterator)
                .filter(key -> RedisKeyKind.of(key).isPresent() && filter.accepts(key, null))
                .map(key -> SparkInternalRow.of(key, false));
        Dataset<Row> mutations =
                ledger.all().select(LedgerRow.ENTITY_TYPE, LedgerRow.IDENTITY, LedgerRow.SCENE, LedgerRow.EVENT);
        JavaRDD<SparkInternalRow> named = BatchSparkSession.rowsOf(mutations)
                .flatMap(row -> keysNamedBy(row).toList().iterator())
                .filter(key -> filter.accepts(key, null))
                .mapPartitions(OrphanRedisKeyFinder::withoutRecentRepeats)
                .map(key -> SparkInternalRow.of(key, true));
        Dataset<Row> orphans = cluster.frameOf(stored.union(named), KEYS)
                .groupBy(KEY)
                .agg(max(NAMED).as(NAMED))
                .where(not(col(NAMED)));
        return BatchSparkSession.rowsOf(orphans).map(row -> row.getString(0));
    }

    private static Iterator<List<String>> scanPages(RedisAddress redis) {
        RedisReader reader = new RedisReader(redis);
        CurrentSparkTask.onCompletion(reader::close);
        return reader.scanKeys("*");
    }

    /** Most mutations name keys that others have just named. Dropping those here spares Spark a row for each. */
    private static Iterator<String> withoutRecentRepeats(Iterator<String> keys) {
        return new PeekingIterator<>() {
            private final Set<String> recent = new HashSet<>();
            private long recentBytes;

            @Override
            protected @Nullable String computeNext() {
                if (recentBytes > MAX_RECENT_BYTES) {
                    recent.clear();
                    recentBytes = 0;
                }
                while (keys.hasNext()) {
                    String key = keys.next();
                    if (recent.add(key)) {
                        recentBytes += KEY_OVERHEAD_BYTES + key.length();
                        return key;
                    }
                }
                return null;
            }
        };
    }

    private static Stream<String> keysNamedBy(SparkInternalRow row) {
        EntityType type = EntityType.fromLabel(row.getString(0)).orElseThrow();
        if (type != EntityType.EVENT) {
            return Stream.concat(
                    Stream.of(RedisKeys.profile(type, row.getString(1))),
                    Stream.ofNullable(row.getStringOrNull(2)).map(RedisKeys::newItems));
        }
        Event event = EventStructCodec.from(row, 3);
        return Stream.concat(
                EntityRef.namedBy(event).stream().map(RedisKeys::snapshot),
                EventSetMember.namedBy(event).stream().limit(1).map(EventSetMember::key));
    }
}
