package dev.openrec.core.snapshot;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.TalliesByAction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Collects an entity's recent tallies, newest first, into the time buckets of its snapshot. Buckets start as single
 * seconds. Whenever there are more than the budget allows, they are merged into the next coarser tiles. The result is
 * the finest tiling that fits, whether the input was single seconds or pre-summed periods.
 */
final class TimeBucketAccumulator {
    private final SnapshotTimeBounds bounds;
    private final int budget;
    private List<Bucket> buckets = new ArrayList<>();
    private @Nullable TileBoundaries tiles;
    private int nextChoice;

    /** Used only if there is no budget. There may then be millions of seconds, which take less memory serialized. */
    private @Nullable ByteWriter encodedSeconds;

    /** {@code isSum} is false while the tallies are still the caller's, which must not be changed. */
    private record Bucket(long start, TalliesByAction tallies, boolean isSum) {}

    TimeBucketAccumulator(SnapshotTimeBounds bounds, TilingPolicy tiling) {
        this.bounds = bounds;
        if (tiling instanceof TilingPolicy.Coarsest coarsest) {
            budget = Integer.MAX_VALUE;
            tiles = TileBoundaries.coarsestIn(bounds, coarsest.exactUntil());
        } else {
            budget = ((TilingPolicy.Budget) tiling).maxBuckets();
            encodedSeconds = budget == 0 ? new ByteWriter() : null;
        }
    }

    /** Null while every bucket is a single second. */
    @Nullable
    TileBoundaries tiles() {
        return tiles;
    }

    /** Whether all seconds from {@code first} to {@code last} fall in one bucket, or are too old for any bucket. */
    boolean merges(long first, long last) {
        return last < bounds.oldestCounted() || (tiles != null && tiles.startOf(last) <= first);
    }

    /** Keeps {@code tallies}, and does not change them. */
    void add(long second, TalliesByAction tallies) {
        if (second < bounds.oldestCounted()) {
            return;
        }
        if (encodedSeconds != null) {
            tallies.write(encodedSeconds.number(second));
            return;
        }
        append(second, tallies);
        while (buckets.size() > budget && nextChoice < TileBoundaries.CHOICE_COUNT) {
            tiles = TileBoundaries.choiceIn(bounds, nextChoice++);
            List<Bucket> finer = buckets;
            buckets = new ArrayList<>();
            finer.forEach(bucket -> append(bucket.start(), bucket.tallies()));
        }
    }

    TimeBucketJsonWriter toJson(Predicate<String> isListed) {
        TimeBucketJsonWriter writer = new TimeBucketJsonWriter(bounds, buckets.size(), isListed);
        if (encodedSeconds != null) {
            ByteReader seconds = new ByteReader(encodedSeconds.toBytes());
            encodedSeconds = null;
            while (seconds.hasMore()) {
                writer.write(seconds.number(), TalliesByAction.read(seconds));
            }
        }
        for (Bucket bucket : buckets) {
            writer.write(bucket.start(), bucket.tallies());
        }
        return writer;
    }

    private void append(long second, TalliesByAction tallies) {
        long start = tiles == null ? second : tiles.startOf(second);
        Bucket last = buckets.isEmpty() ? null : buckets.get(buckets.size() - 1);
        if (last == null || last.start() != start) {
            buckets.add(new Bucket(start, tallies, false));
        } else if (last.isSum()) {
            last.tallies().addAll(tallies);
        } else {
            TalliesByAction sum = last.tallies().copy();
            sum.addAll(tallies);
            buckets.set(buckets.size() - 1, new Bucket(start, sum, true));
        }
    }
}
