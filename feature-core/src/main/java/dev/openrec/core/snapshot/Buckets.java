package dev.openrec.core.snapshot;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Tallies;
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
final class Buckets {
    private final Frame frame;
    private final int budget;
    private List<Bucket> held = new ArrayList<>();
    private @Nullable Tiles tiles;
    private @Nullable Iterator<Tiles> coarser;

    /** Without a budget there may be millions, which take less room encoded. */
    private @Nullable ByteWriter unheld;

    private record Bucket(long start, Tallies tallies) {}

    Buckets(Frame frame, Tiling tiling) {
        this.frame = frame;
        if (tiling instanceof Tiling.Coarsest coarsest) {
            budget = Integer.MAX_VALUE;
            tiles = Tiles.coarsestIn(frame, coarsest.exactUntil());
        } else {
            budget = ((Tiling.Budget) tiling).maxBuckets();
            unheld = budget == 0 ? new ByteWriter() : null;
        }
    }

    /** Null while every bucket is a single second. */
    @Nullable
    Tiles tiles() {
        return tiles;
    }

    /** Whether no two of the seconds from {@code first} to {@code last} will be told apart. */
    boolean merges(long first, long last) {
        return last < frame.oldestCounted() || (tiles != null && tiles.startOf(last) <= first);
    }

    /** The tallies are this object's from then on. */
    void add(long second, Tallies tallies) {
        if (second < frame.oldestCounted()) {
            return;
        }
        if (unheld != null) {
            tallies.write(unheld.number(second));
            return;
        }
        hold(second, tallies);
        while (held.size() > budget && coarser().hasNext()) {
            tiles = coarser().next();
            List<Bucket> finer = held;
            held = new ArrayList<>();
            finer.forEach(bucket -> hold(bucket.start(), bucket.tallies()));
        }
    }

    BucketWriter written(Predicate<String> isListed) {
        BucketWriter writer = new BucketWriter(frame, held.size(), isListed);
        if (unheld != null) {
            ByteReader seconds = new ByteReader(unheld.toBytes());
            unheld = null;
            while (seconds.hasMore()) {
                writer.write(seconds.number(), Tallies.read(seconds));
            }
        }
        for (Bucket bucket : held) {
            writer.write(bucket.start(), bucket.tallies());
        }
        return writer;
    }

    private void hold(long second, Tallies tallies) {
        long start = tiles == null ? second : tiles.startOf(second);
        if (!held.isEmpty() && held.get(held.size() - 1).start() == start) {
            held.get(held.size() - 1).tallies().addAll(tallies);
        } else {
            held.add(new Bucket(start, tallies));
        }
    }

    private Iterator<Tiles> coarser() {
        if (coarser == null) {
            coarser = Tiles.choicesIn(frame);
        }
        return coarser;
    }
}
