package dev.openrec.core.operator;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.math.BigDecimal;

/**
 * A count or a sum in which an event's weight halves with each half-life of its age.
 *
 * <p>Time is cut into periods of one half-life. The state has an exact sum for each period, in which an event's weight is
 * relative to the period's start, and is rounded to a whole number once. A retraction therefore subtracts exactly what
 * was added.
 *
 * @param sumsValues false for a count
 */
public record DecayOperator(long halfLifeSeconds, boolean sumsValues) implements Operator {
    private static final int WEIGHT_BITS = 48;

    /** Periods this far before the newest one are not read, since their weights are below 10^-30. */
    private static final int PERIODS_READ = 100;

    /** Exceeds the binary exponent of any small double, so that a rank has the sign of its result. */
    private static final int RANK_OFFSET = 2000;

    /** The result as it would be at the start of this period. */
    private record SumAtPeriod(long period, double sum) {}

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        double weight = TimeDependentValue.Decaying.powerOfTwo(input.time() % halfLifeSeconds, halfLifeSeconds);
        BigDecimal ofCount =
                BigDecimal.valueOf(Math.round(Math.scalb(weight, WEIGHT_BITS))).multiply(BigDecimal.valueOf(events));
        BigDecimal change = sumsValues ? ofCount.multiply(input.decimal()) : ofCount;
        state.update(SortableKeys.ofTime(input.time() / halfLifeSeconds), stored -> {
            ByteReader before = stored == null ? null : new ByteReader(stored);
            BigDecimal sum = before == null ? change : before.decimal().add(change);
            long count = before == null ? events : before.number() + events;
            return count == 0
                    ? null
                    : new ByteWriter().decimal(sum).number(count).toBytes();
        });
    }

    @Override
    public TimeDependentValue result(SortedState state) {
        SumAtPeriod newest = sumAtNewestPeriod(state);
        return new TimeDependentValue.Decaying(newest.sum, newest.period * halfLifeSeconds, halfLifeSeconds);
    }

    @Override
    public boolean readsNumbers() {
        return sumsValues;
    }

    @Override
    public boolean changesWithTime() {
        return true;
    }

    /** Returns the signed logarithm of the result as it would have been in 1970. */
    @Override
    public Double rank(SortedState state) {
        SumAtPeriod newest = sumAtNewestPeriod(state);
        double logarithm = StrictMath.log(Math.abs(newest.sum)) / StrictMath.log(2);
        return newest.sum == 0 ? 0 : Math.signum(newest.sum) * (logarithm + (double) (newest.period + RANK_OFFSET));
    }

    private static SumAtPeriod sumAtNewestPeriod(SortedState state) {
        byte[] key = state.lastKey();
        long newest = key == null ? 0 : periodOf(key);
        double sum = 0;
        for (; key != null && newest - periodOf(key) <= PERIODS_READ; key = state.lowerKey(key)) {
            double ofPeriod =
                    new ByteReader(requireNonNull(state.get(key))).decimal().doubleValue();
            sum += Math.scalb(ofPeriod, (int) (periodOf(key) - newest) - WEIGHT_BITS);
        }
        return new SumAtPeriod(newest, sum);
    }

    private static long periodOf(byte[] key) {
        return SortableKeys.readTime(new ByteReader(key));
    }
}
