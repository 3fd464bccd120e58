package dev.openrec.recall.store;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.recall.model.SimilarItems;
import dev.openrec.serving.batch.RedisBatchPass;
import dev.openrec.serving.hbase.HBaseAddress;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where builds are served. Either store is null to be left alone. Whoever writes must have the turn of {@code RECALL}.
 *
 * @param i2iTable for a new build; one that is restored keeps the table that it was made for
 */
public record RecallBuildPublisher(
        @Nullable RedisBatchPass redis, @Nullable HBaseAddress hbase, String i2iTable) {
    private static final String REDIS = "redis";
    private static final String HBASE = "hbase";

    public RecallBuildPublisher(@Nullable RedisBatchPass redis, @Nullable HBaseAddress hbase) {
        this(redis, hbase, RecallKeys.DEFAULT_I2I_TABLE);
    }

    /** {@code removed} are those of earlier builds that this one has no place for. */
    public record Written(long written, long removed) {}

    /** Null for a store that was left alone. */
    public record Report(
            @Nullable Written redisSets, @Nullable Written hbaseRows) {}

    /** Fails if a store cannot be reached or is another folder's, and changes nothing. */
    public void check() {
        if (redis != null) {
            redis.check();
        }
        if (hbase != null) {
            hasTable(hbase);
        }
    }

    /** As a manifest has them. */
    public List<String> storeNames() {
        return Stream.of(redis == null ? null : REDIS, hbase == null ? null : HBASE)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Only those that were given the build and have lost it, as far as can be told without reading it all. */
    RecallBuildPublisher lacking(StoredRecallBuild build) {
        List<String> given = build.manifest().servedBy();
        return new RecallBuildPublisher(
                redis != null
                                && given.contains(REDIS)
                                && !RedisRecallSetWriter.has(
                                        redis.redis(),
                                        build.id(),
                                        build.manifest().i2iTable())
                        ? redis
                        : null,
                hbase != null && given.contains(HBASE) && !hasTable(hbase) ? hbase : null);
    }

    boolean isEmpty() {
        return storeNames().isEmpty();
    }

    /** Safe to repeat. After a failure, some items have their new neighbours and the rest their old ones. */
    public Report publish(StoredRecallBuild build, Instant now, ProgressListener progress) {
        return new Report(
                redis == null
                        ? null
                        : redis.runWithoutFence(
                                () -> toRedis(requireNonNull(redis).redis(), build, progress)),
                hbase == null ? null : toHBase(hbase, build, now, progress));
    }

    private static Written toRedis(RedisAddress redis, StoredRecallBuild build, ProgressListener progress) {
        String table = build.manifest().i2iTable();
        try (RedisRecallSetWriter sets = new RedisRecallSetWriter(redis)) {
            build.hot().forEach((scene, hot) -> sets.replace(RecallKeys.hotItems(scene), hot));
            forEachItem(
                    build,
                    "Writing " + table + ": sets",
                    progress,
                    byScene -> byScene.forEach(
                            of -> sets.replace(RecallKeys.neighbours(table, of.item(), of.scene()), of.similar())));
            long removed = sets.finish(build.id(), table);
            return new Written(sets.written(), removed);
        }
    }

    private static Written toHBase(
            HBaseAddress hbase, StoredRecallBuild build, Instant now, ProgressListener progress) {
        try (HBaseSimilarItemsWriter table = new HBaseSimilarItemsWriter(hbase)) {
            table.begin(now);
            forEachItem(build, "Writing HBase", progress, table::add);
            long removed = table.finish();
            return new Written(table.written(), removed);
        }
    }

    private static void forEachItem(
            StoredRecallBuild build, String step, ProgressListener progress, Consumer<List<SimilarItems>> items) {
        AtomicLong done = new AtomicLong();
        build.forEachItem(byScene -> {
            items.accept(byScene);
            if (done.incrementAndGet() % 1000 == 1) {
                progress.advance(step, done.get(), build.manifest().counts().items());
            }
        });
    }

    private static boolean hasTable(HBaseAddress hbase) {
        try (HBaseSimilarItemsWriter table = new HBaseSimilarItemsWriter(hbase)) {
            return table.exists();
        }
    }
}
