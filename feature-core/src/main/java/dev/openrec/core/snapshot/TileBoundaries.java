package dev.openrec.core.snapshot;

import dev.openrec.core.message.EpochTime;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A way to merge seconds into tiles. rank-engine sums the buckets between two edges, a window's start and its clock. So
 * a tile begins at every second that an edge passes until {@link #exactUntil}, and no edge can fall within one. A
 * tile's bucket is named after its first second.
 */
public final class TileBoundaries {
    /** How far rank-engine's clock may be behind ours. */
    private static final long SKEW_SECONDS = 60;

    /** After 30 days every edge has passed every event, so tiles that last that long last for good. */
    private static final Duration FOREVER = Duration.ofDays(3650);

    private static final Duration HOUR = Duration.ofHours(1);

    private record Choice(Duration life, Duration width) {}

    /** Each choice's tiles are made of whole tiles of the one before. */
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

    private final SnapshotTimeBounds frame;
    private final long exactFrom;
    private final long exactUntil;
    private final long width;

    /** How far before the clock each edge lies. The clock's own edge is after its second. */
    private final long[] edges;

    private TileBoundaries(SnapshotTimeBounds frame, long exactFrom, long exactUntil, long width) {
        this.frame = frame;
        this.exactFrom = exactFrom;
        this.exactUntil = exactUntil;
        this.width = width;
        long recent = SnapshotBuilder.RECENT.toSeconds();
        this.edges = LongStream.concat(
                        LongStream.of(-1, recent),
                        frame.windows().stream().mapToLong(Duration::toSeconds).filter(window -> window < recent))
                .toArray();
    }

    /** From the finest and longest-lived to the coarsest. */
    static Iterator<TileBoundaries> choicesIn(SnapshotTimeBounds frame) {
        return CHOICES.stream()
                .map(choice -> new TileBoundaries(
                        frame,
                        frame.clock() - SKEW_SECONDS,
                        frame.asOfTime() + choice.life().toSeconds(),
                        choice.width().toSeconds()))
                .iterator();
    }

    static TileBoundaries coarsestIn(SnapshotTimeBounds frame, long exactUntil) {
        long plausible = Math.max(frame.asOfTime(), Math.min(exactUntil, 2 * EpochTime.SECONDS_LIMIT));
        return new TileBoundaries(frame, frame.asOfTime(), plausible, Long.MAX_VALUE);
    }

    /** The last second in which these give the same windows as single seconds. */
    public long exactUntil() {
        return exactUntil;
    }

    /** Whether the snapshot has to be made again to stay exact. */
    public boolean canExpire() {
        return exactUntil - frame.asOfTime() < FOREVER.toSeconds();
    }

    /** The first second of this one's tile. A second before all buckets is in no tile, and stands for itself. */
    long startOf(long second) {
        long start = Math.max(second - Math.floorMod(second, width), frame.oldestCounted());
        for (long edge : edges) {
            if (second >= exactFrom - edge) {
                start = Math.max(start, exactUntil - edge);
            }
        }
        return Math.min(start, second);
    }
}
