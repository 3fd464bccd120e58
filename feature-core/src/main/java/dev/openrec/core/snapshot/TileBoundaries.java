package dev.openrec.core.snapshot;

import dev.openrec.core.message.EpochTime;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The boundaries of tiles: time buckets that are wider than one second, used to keep a busy entity's snapshot small.
 *
 * <p>rank-engine computes a window by summing the buckets between two edges: the window's start and its own clock.
 * Every second that an edge can reach before {@link #exactUntil} starts a new tile, so until then no edge falls inside
 * a tile and the sums are exact. A tile's bucket is keyed by the tile's first second.
 */
public final class TileBoundaries {
    /** How far rank-engine's clock may be behind ours. */
    private static final long SKEW_SECONDS = 60;

    /** After 30 days every event has left every window, so tiles that stay exact for that long stay exact forever. */
    private static final Duration FOREVER = Duration.ofDays(3650);

    private static final Duration HOUR = Duration.ofHours(1);

    private record Choice(Duration lifetime, Duration width) {}

    /** Each choice's tiles are unions of the previous choice's tiles, so buckets can be merged one choice at a time. */
    private static final List<Choice> CHOICES = List.of(
            new Choice(FOREVER, HOUR),
            new Choice(Duration.ofDays(2), HOUR),
            new Choice(Duration.ofHours(12), HOUR),
            new Choice(Duration.ofHours(3), HOUR),
            new Choice(HOUR, HOUR),
            new Choice(Duration.ofMinutes(25), HOUR),
            new Choice(TilingPolicy.MIN_TILE_LIFETIME, HOUR),
            new Choice(TilingPolicy.MIN_TILE_LIFETIME, Duration.ofHours(6)),
            new Choice(TilingPolicy.MIN_TILE_LIFETIME, Duration.ofDays(1)));

    static final int CHOICE_COUNT = CHOICES.size();

    private final SnapshotTimeBounds bounds;
    private final long exactFrom;
    private final long exactUntil;
    private final long width;

    /** How many seconds each edge lies before the clock. Windows end at -1, just after the clock's second. */
    private final long[] edges;

    private TileBoundaries(SnapshotTimeBounds bounds, long exactFrom, long exactUntil, long width) {
        this.bounds = bounds;
        this.exactFrom = exactFrom;
        this.exactUntil = exactUntil;
        this.width = width;
        long recent = SnapshotBuilder.RECENT.toSeconds();
        this.edges = LongStream.concat(
                        LongStream.of(-1, recent),
                        bounds.windows().stream().mapToLong(Duration::toSeconds).filter(window -> window < recent))
                .toArray();
    }

    /** Returns one of the candidate boundaries. Choice 0 is the finest and longest-lived, and the last the coarsest. */
    static TileBoundaries choiceIn(SnapshotTimeBounds bounds, int index) {
        Choice choice = CHOICES.get(index);
        long exactUntil = bounds.asOfTime() + choice.lifetime().toSeconds();
        return new TileBoundaries(
                bounds,
                bounds.clock() - SKEW_SECONDS,
                exactUntil,
                choice.width().toSeconds());
    }

    static TileBoundaries coarsestIn(SnapshotTimeBounds bounds, long exactUntil) {
        long plausible = Math.max(bounds.asOfTime(), Math.min(exactUntil, 2 * EpochTime.SECONDS_LIMIT));
        return new TileBoundaries(bounds, bounds.asOfTime(), plausible, Long.MAX_VALUE);
    }

    /** Returns the last second at which these tiles give the same window sums as single-second buckets. */
    public long exactUntil() {
        return exactUntil;
    }

    /** Whether the snapshot must be published again before {@link #exactUntil} to stay exact. */
    public boolean canExpire() {
        return exactUntil - bounds.asOfTime() < FOREVER.toSeconds();
    }

    /**
     * Returns the start of the tile that contains {@code second}. A second older than all buckets is returned
     * unchanged.
     */
    long startOf(long second) {
        long start = Math.max(second - Math.floorMod(second, width), bounds.oldestCounted());
        for (long edge : edges) {
            if (second >= exactFrom - edge) {
                start = Math.max(start, exactUntil - edge);
            }
        }
        return Math.min(start, second);
    }
}
