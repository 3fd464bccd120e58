package dev.openrec.rebuild.recompute;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.EventSetMember;
import dev.openrec.core.serving.RedisKeyKind;
import dev.openrec.core.serving.RedisKeys;
import dev.openrec.rebuild.resolve.EventStructCodec;
import dev.openrec.rebuild.resolve.LedgerDataset;
import dev.openrec.rebuild.resolve.LedgerRow;
import dev.openrec.rebuild.spark.PeekingIterator;
import dev.openrec.rebuild.spark.SparkCluster;
import dev.openrec.rebuild.spark.SparkRow;
import dev.openrec.serving.redis.RedisReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Finds the keys in Redis that history does not name, by a join, so that neither side has to fit in memory. */
final class OrphanRedisKeyFinder {
    private static final long RECENT_BYTES = 32 << 20;
    private static final int KEY_OVERHEAD_BYTES = 88;
    private static final String KEY = "key";
    private static final String NAMED = "named";
    private static final StructType KEYS =
            new StructType().add(KEY, DataTypes.StringType).add(NAMED, DataTypes.BooleanType);

    private OrphanRedisKeyFinder() {}

    static JavaRDD<String> find(RedisAddress redis, LedgerDataset ledger, ServedKeyFilter keyFilter) {
        SparkCluster cluster = ledger.cluster();
        JavaRDD<Row> stored =
                cluster.context().parallelize(List.of(redis), 1).flatMap(address -> scan(address, keyFilter));
        JavaRDD<Row> named = SparkCluster.rowsOf(ledger.all()
                        .select(
                                col(LedgerRow.ENTITY_TYPE),
                                col(LedgerRow.IDENTITY),
                                col(LedgerRow.SCENE),
                                col(LedgerRow.EVENT)))
                .mapPartitions(rows -> keysNamedBy(rows, keyFilter));
        return cluster.session()
                .createDataFrame(stored.union(named), KEYS)
                .groupBy(KEY)
                .agg(max(NAMED).as(NAMED))
                .where(not(col(NAMED)))
                .javaRDD()
                .map(row -> row.getString(0));
    }

    private static Iterator<Row> scan(RedisAddress redis, ServedKeyFilter keyFilter) {
        RedisReader reader = new RedisReader(redis);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
        Iterator<List<String>> pages = reader.scanKeys("*");
        return new PeekingIterator<>() {
            private Iterator<String> page = Collections.emptyIterator();

            @Override
            protected @Nullable Row computeNext() {
                while (!page.hasNext() && pages.hasNext()) {
                    page = pages.next().stream()
                            .filter(key -> RedisKeyKind.of(key).isPresent() && keyFilter.accepts(key, null))
                            .iterator();
                }
                return page.hasNext() ? RowFactory.create(page.next(), false) : null;
            }
        };
    }

    /** Most rows name keys that others have just named, and those are left out. */
    private static Iterator<Row> keysNamedBy(Iterator<SparkRow> rows, ServedKeyFilter keyFilter) {
        Set<String> recent = new HashSet<>();
        return new PeekingIterator<>() {
            private final Deque<String> fresh = new ArrayDeque<>();
            private long recentBytes;

            @Override
            protected @Nullable Row computeNext() {
                if (recentBytes > RECENT_BYTES) {
                    recent.clear();
                    recentBytes = 0;
                }
                while (fresh.isEmpty() && rows.hasNext()) {
                    keysNamedBy(rows.next())
                            .filter(key -> keyFilter.accepts(key, null) && recent.add(key))
                            .forEach(fresh::add);
                }
                String key = fresh.poll();
                recentBytes += key == null ? 0 : KEY_OVERHEAD_BYTES + key.length();
                return key == null ? null : RowFactory.create(key, true);
            }
        };
    }

    private static Stream<String> keysNamedBy(SparkRow row) {
        EntityType type = EntityType.fromLabel(row.getString(0)).orElseThrow();
        if (type != EntityType.EVENT) {
            return Stream.concat(
                    Stream.of(RedisKeys.profile(type, row.getString(1))),
                    Stream.ofNullable(row.getStringOrNull(2)).map(RedisKeys::newItems));
        }
        Event event = EventStructCodec.from(row, 3);
        return Stream.concat(
                Entity.namedBy(event).stream().map(RedisKeys::snapshot),
                EventSetMember.namedBy(event).stream().limit(1).map(EventSetMember::key));
    }
}
