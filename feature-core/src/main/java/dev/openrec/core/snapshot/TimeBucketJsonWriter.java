package dev.openrec.core.snapshot;

import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.TalliesByAction;
import java.util.function.Predicate;

/** Writes the JSON of a snapshot's {@code recentEventTimeCounts} and {@code recentEventStats}, one bucket at a time. */
final class TimeBucketJsonWriter {
    private static final byte[] COUNTS = SnapshotTemplate.nextName(ParsedRedisSnapshot.COUNTS);
    private static final byte[] STATS = SnapshotTemplate.nextName(ParsedRedisSnapshot.STATS);
    private static final byte[] COUNT = JsonByteWriter.ascii("{\"count\":");
    private static final byte[] VALUE_SUM = JsonByteWriter.ascii(",\"value_sum\":");
    private static final byte[] COUNT_OF = JsonByteWriter.ascii(",\"count:");
    private static final byte[] PRICE_COUNT_OF = JsonByteWriter.ascii(",\"price_count:");
    private static final byte[] PRICE_SUM_OF = JsonByteWriter.ascii(",\"price_sum:");
    private static final byte[] END_OF_NAME = JsonByteWriter.ascii("\":");

    final JsonByteWriter counts;
    final JsonByteWriter stats;
    private final long oldestWithStats;

    private final Predicate<String> isListed;

    /** {@code isListed} chooses the actions that get entries of their own. */
    TimeBucketJsonWriter(SnapshotTimeBounds bounds, int expectedBuckets, Predicate<String> isListed) {
        this.isListed = isListed;
        counts = openObject(COUNTS, 16 * expectedBuckets);
        stats = openObject(STATS, 128 * expectedBuckets);
        oldestWithStats = bounds.oldestWithStats();
    }

    private static JsonByteWriter openObject(byte[] name, int expectedBytes) {
        return new JsonByteWriter(64 + expectedBytes).raw(name).raw('{');
    }

    void write(long second, TalliesByAction tallies) {
        EventCountAndSums total = tallies.total();
        counts.name(second).whole(total.count());
        if (second < oldestWithStats) {
            return;
        }
        stats.name(second).raw(COUNT).decimal((double) total.count());
        stats.raw(VALUE_SUM).decimal(total.valueSum().doubleValue());
        for (int i = 0; i < tallies.size(); i++) {
            if (!isListed.test(tallies.actionAt(i))) {
                continue;
            }
            byte[] action = JsonByteWriter.escaped(tallies.actionAt(i));
            EventCountAndSums tally = tallies.tallyAt(i);
            stats.raw(COUNT_OF).raw(action).raw(END_OF_NAME).decimal((double) tally.count());
            if (tally.priceCount() > 0) {
                stats.raw(PRICE_COUNT_OF).raw(action).raw(END_OF_NAME).decimal((double) tally.priceCount());
                stats.raw(PRICE_SUM_OF)
                        .raw(action)
                        .raw(END_OF_NAME)
                        .decimal(tally.priceSum().doubleValue());
            }
        }
        stats.raw('}');
    }
}
