package dev.openrec.stores.recall;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.Progress;
import dev.openrec.core.recall.Neighbours;
import dev.openrec.core.serving.Keys;
import dev.openrec.stores.hbase.HBaseAddress;
import dev.openrec.stores.hbase.SimilarityTable;
import dev.openrec.stores.redis.RedisAddress;
import dev.openrec.stores.redis.RedisPass;
import dev.openrec.stores.redis.RedisRankings;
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
public record Outlets(@Nullable RedisPass redis, @Nullable HBaseAddress hbase, String i2iTable) {
    private static final String REDIS = "redis";
    private static final String HBASE = "hbase";

    public Outlets(@Nullable RedisPass redis, @Nullable HBaseAddress hbase) {
        this(redis, hbase, Keys.DEFAULT_I2I_TABLE);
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
    public List<String> names() {
        return Stream.of(redis == null ? null : REDIS, hbase == null ? null : HBASE)
                .filter(Objects::nonNull)
                .toList();
    }

    /** Only those that were given the build and have lost it, as far as can be told without reading it all. */
    Outlets lacking(Build build) {
        List<String> given = build.manifest().servedBy();
        return new Outlets(
                redis != null
                                && given.contains(REDIS)
                                && !RedisRankings.has(
                                        redis.redis(),
                                        build.id(),
                                        build.manifest().i2iTable())
                        ? redis
                        : null,
                hbase != null && given.contains(HBASE) && !hasTable(hbase) ? hbase : null);
    }

    boolean isEmpty() {
        return names().isEmpty();
    }

    /** Safe to repeat. After a failure, some items have their new neighbours and the rest their old ones. */
    public Report publish(Build build, Instant now, Progress progress) {
        return new Report(
                redis == null
                        ? null
                        : redis.runUnfenced(() -> toRedis(requireNonNull(redis).redis(), build, progress)),
                hbase == null ? null : toHBase(hbase, build, now, progress));
    }

    private static Written toRedis(RedisAddress redis, Build build, Progress progress) {
        String table = build.manifest().i2iTable();
        try (RedisRankings sets = new RedisRankings(redis)) {
            build.hot().forEach((scene, hot) -> sets.replace(Keys.hotItems(scene), hot));
            forEachItem(
                    build,
                    "Writing " + table + ": sets",
                    progress,
                    byScene -> byScene.forEach(
                            of -> sets.replace(Keys.neighbours(table, of.item(), of.scene()), of.similar())));
            long removed = sets.finish(build.id(), table);
            return new Written(sets.written(), removed);
        }
    }

    private static Written toHBase(HBaseAddress hbase, Build build, Instant now, Progress progress) {
        try (SimilarityTable table = new SimilarityTable(hbase)) {
            table.begin(now);
            forEachItem(build, "Writing HBase", progress, table::add);
            long removed = table.finish();
            return new Written(table.written(), removed);
        }
    }

    private static void forEachItem(Build build, String step, Progress progress, Consumer<List<Neighbours>> items) {
        AtomicLong done = new AtomicLong();
        build.forEachItem(byScene -> {
            items.accept(byScene);
            if (done.incrementAndGet() % 1000 == 1) {
                progress.advance(step, done.get(), build.manifest().counts().items());
            }
        });
    }

    private static boolean hasTable(HBaseAddress hbase) {
        try (SimilarityTable table = new SimilarityTable(hbase)) {
            return table.exists();
        }
    }
}
