package dev.openrec.core.snapshot;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.TalliesByAction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gathers an entity's recent seconds, newest first, into buckets. Whenever those outgrow the budget it merges them into
 * the next coarser tiles. So it holds no more than the budget, and ends on the finest tiles that fit, whether it was
 * given single seconds or whole spans.
 */
final class TimeBucketAccumulator {
    private final SnapshotTimeBounds frame;
    private final int budget;
    private List<Bucket> buckets = new ArrayList<>();
    private @Nullable TileBoundaries tiles;
    private @Nullable Iterator<TileBoundaries> coarser;

    /** Without a budget there may be millions, which take less room encoded. */
    private @Nullable ByteWriter encodedSeconds;

    private record Bucket(long start, TalliesByAction tallies) {}

    TimeBucketAccumulator(SnapshotTimeBounds frame, TilingPolicy tiling) {
        this.frame = frame;
        if (tiling instanceof TilingPolicy.Coarsest coarsest) {
            budget = Integer.MAX_VALUE;
            tiles = TileBoundaries.coarsestIn(frame, coarsest.exactUntil());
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

    /** Whether no two of the seconds from {@code first} to {@code last} will be told apart. */
    boolean merges(long first, long last) {
        return last < frame.oldestCounted() || (tiles != null && tiles.startOf(last) <= first);
    }

    /** The tallies are this object's from then on. */
    void add(long second, TalliesByAction tallies) {
        if (second < frame.oldestCounted()) {
            return;
        }
        if (encodedSeconds != null) {
            tallies.write(encodedSeconds.number(second));
            return;
        }
        append(second, tallies);
        while (buckets.size() > budget && coarser().hasNext()) {
            tiles = coarser().next();
            List<Bucket> finer = buckets;
            buckets = new ArrayList<>();
            finer.forEach(bucket -> append(bucket.start(), bucket.tallies()));
        }
    }

    TimeBucketJsonWriter toJson(Predicate<String> isListed) {
        TimeBucketJsonWriter writer = new TimeBucketJsonWriter(frame, buckets.size(), isListed);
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
        if (!buckets.isEmpty() && buckets.get(buckets.size() - 1).start() == start) {
            buckets.get(buckets.size() - 1).tallies().addAll(tallies);
        } else {
            buckets.add(new Bucket(start, tallies));
        }
    }

    private Iterator<TileBoundaries> coarser() {
        if (coarser == null) {
            coarser = TileBoundaries.choicesIn(frame);
        }
        return coarser;
    }
}
