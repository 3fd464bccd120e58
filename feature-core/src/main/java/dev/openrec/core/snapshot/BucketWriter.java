package dev.openrec.core.snapshot;

import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import java.util.function.Predicate;

/** Writes {@code recentEventTimeCounts} and {@code recentEventStats}, a bucket at a time. */
final class BucketWriter {
    private static final byte[] COUNT = JsonBytes.ascii("{\"count\":");
    private static final byte[] VALUE_SUM = JsonBytes.ascii(",\"value_sum\":");
    private static final byte[] COUNT_OF = JsonBytes.ascii(",\"count:");
    private static final byte[] PRICE_COUNT_OF = JsonBytes.ascii(",\"price_count:");
    private static final byte[] PRICE_SUM_OF = JsonBytes.ascii(",\"price_sum:");
    private static final byte[] END_OF_NAME = JsonBytes.ascii("\":");

    final JsonBytes counts;
    final JsonBytes stats;
    private final long oldestWithStats;

    private final Predicate<String> isListed;

    /** {@code isListed} chooses the actions that get entries of their own. */
    BucketWriter(Frame frame, int expectedBuckets, Predicate<String> isListed) {
        this.isListed = isListed;
        counts = new JsonBytes(64 + 16 * expectedBuckets)
                .raw(',')
                .string(StoredSnapshot.COUNTS)
                .raw(':')
                .raw('{');
        stats = new JsonBytes(64 + 128 * expectedBuckets)
                .raw(',')
                .string(StoredSnapshot.STATS)
                .raw(':')
                .raw('{');
        oldestWithStats = frame.oldestWithStats();
    }

    void write(long second, Tallies tallies) {
        Tally total = tallies.total();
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
            byte[] action = JsonBytes.escaped(tallies.actionAt(i));
            Tally tally = tallies.tallyAt(i);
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
