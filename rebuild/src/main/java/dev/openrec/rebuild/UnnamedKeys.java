package dev.openrec.rebuild;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.not;

import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.serving.KeyKind;
import dev.openrec.core.serving.Keys;
import dev.openrec.core.serving.SetMember;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisReader;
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
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/** Finds the keys in Redis that history does not name, by a join, so that neither side has to fit in memory. */
final class UnnamedKeys {
    private static final long RECENT_BYTES = 32 << 20;
    private static final int KEY_OVERHEAD_BYTES = 88;
    private static final String KEY = "key";
    private static final String NAMED = "named";
    private static final StructType KEYS =
            new StructType().add(KEY, DataTypes.StringType).add(NAMED, DataTypes.BooleanType);

    private UnnamedKeys() {}

    static JavaRDD<String> in(RedisAddress redis, Ledger ledger, Selection selection) {
        Cluster cluster = ledger.cluster();
        JavaRDD<Row> stored =
                cluster.context().parallelize(List.of(redis), 1).flatMap(address -> scan(address, selection));
        JavaRDD<Row> named = Cluster.rowsOf(ledger.all()
                        .select(
                                col(LedgerRow.ENTITY_TYPE),
                                col(LedgerRow.IDENTITY),
                                col(LedgerRow.SCENE),
                                col(LedgerRow.EVENT)))
                .mapPartitions(rows -> keysNamedBy(rows, selection));
        return cluster.spark()
                .createDataFrame(stored.union(named), KEYS)
                .groupBy(KEY)
                .agg(max(NAMED).as(NAMED))
                .where(not(col(NAMED)))
                .javaRDD()
                .map(row -> row.getString(0));
    }

    private static Iterator<Row> scan(RedisAddress redis, Selection selection) {
        RedisReader reader = new RedisReader(redis);
        TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> reader.close());
        Iterator<List<String>> pages = reader.keyPages("*");
        return new Cursor<>() {
            private Iterator<String> page = Collections.emptyIterator();

            @Override
            protected @Nullable Row advance() {
                while (!page.hasNext() && pages.hasNext()) {
                    page = pages.next().stream()
                            .filter(key -> KeyKind.of(key).isPresent() && selection.takes(key, null))
                            .iterator();
                }
                return page.hasNext() ? RowFactory.create(page.next(), false) : null;
            }
        };
    }

    /** Most rows name keys that others have just named, and those are left out. */
    private static Iterator<Row> keysNamedBy(Iterator<InternalRow> rows, Selection selection) {
        Set<String> recent = new HashSet<>();
        return new Cursor<>() {
            private final Deque<String> fresh = new ArrayDeque<>();
            private long recentBytes;

            @Override
            protected @Nullable Row advance() {
                if (recentBytes > RECENT_BYTES) {
                    recent.clear();
                    recentBytes = 0;
                }
                while (fresh.isEmpty() && rows.hasNext()) {
                    keysNamedBy(rows.next())
                            .filter(key -> selection.takes(key, null) && recent.add(key))
                            .forEach(fresh::add);
                }
                String key = fresh.poll();
                recentBytes += key == null ? 0 : KEY_OVERHEAD_BYTES + key.length();
                return key == null ? null : RowFactory.create(key, true);
            }
        };
    }

    private static Stream<String> keysNamedBy(InternalRow row) {
        EntityType type = EntityType.labelled(row.getString(0)).orElseThrow();
        if (type != EntityType.EVENT) {
            return Stream.concat(
                    Stream.of(Keys.profile(type, row.getString(1))),
                    Stream.ofNullable(EventColumns.textAt(row, 2)).map(Keys::newItems));
        }
        Event event = EventColumns.from(row, 3);
        return Stream.concat(
                Entity.namedBy(event).stream().map(Keys::snapshot),
                SetMember.namedBy(event).stream().limit(1).map(SetMember::key));
    }
}
