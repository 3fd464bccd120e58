package dev.openrec.core.operator;

import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import org.jspecify.annotations.Nullable;

/** The operators that follow from a count, a sum and a sum of squares. These sums are exact, so a retraction is too. */
public enum MomentOperator implements Operator {
    COUNT,
    SUM,
    MEAN,
    STDDEV;

    private static final int DOUBLE_PRECISION_BITS = 53;
    private static final byte[] KEY = {};

    private record Moments(long count, BigDecimal sum, BigDecimal squares) {
        static Moments read(byte @Nullable [] stored) {
            if (stored == null) {
                return new Moments(0, BigDecimal.ZERO, BigDecimal.ZERO);
            }
            ByteReader in = new ByteReader(stored);
            return new Moments(in.number(), in.decimal(), in.decimal());
        }

        byte @Nullable [] toBytes() {
            return count == 0
                    ? null
                    : new ByteWriter()
                            .number(count)
                            .decimal(sum)
                            .decimal(squares)
                            .toBytes();
        }
    }

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        if (this == COUNT) {
            state.add(KEY, events);
            return;
        }
        BigDecimal value = input.decimal();
        BigDecimal change = value.multiply(BigDecimal.valueOf(events));
        state.update(KEY, stored -> {
            Moments before = Moments.read(stored);
            BigDecimal squares = this == STDDEV ? before.squares.add(change.multiply(value)) : BigDecimal.ZERO;
            return new Moments(before.count + events, before.sum.add(change), squares).toBytes();
        });
    }

    @Override
    public @Nullable Double result(SortedState state) {
        if (this == COUNT) {
            return (double) state.count(KEY);
        }
        Moments moments = Moments.read(state.get(KEY));
        // A retracted event leaves its decimal places behind, and they must not affect the rounding.
        BigDecimal sum = moments.sum.stripTrailingZeros();
        if (this == SUM) {
            return sum.doubleValue();
        } else if (moments.count == 0) {
            return null;
        }
        return this == MEAN
                ? mean(moments.count, sum)
                : deviation(moments.count, sum, moments.squares.stripTrailingZeros());
    }

    @Override
    public boolean readsNumbers() {
        return this != COUNT;
    }

    /** Returns 0 if the count is 0. */
    public static double mean(long count, BigDecimal sum) {
        return quotient(sum, BigDecimal.valueOf(count));
    }

    /** Returns the population standard deviation. The subtraction is exact, so cancellation loses no digits. */
    public static double deviation(long count, BigDecimal sum, BigDecimal squares) {
        BigDecimal n = BigDecimal.valueOf(count);
        return Math.sqrt(quotient(squares.multiply(n).subtract(sum.multiply(sum)), n.multiply(n)));
    }

    /** Returns the double nearest to the quotient, or 0 if the divisor is 0. */
    private static double quotient(BigDecimal dividend, BigDecimal divisor) {
        if (divisor.signum() == 0 || dividend.signum() == 0) {
            return 0;
        }
        int scale = Math.max(dividend.scale(), divisor.scale());
        BigInteger top = dividend.setScale(scale).unscaledValue();
        BigInteger bottom = divisor.setScale(scale).unscaledValue();
        // If both numbers fit in a double exactly, double division gives the same result and is much faster.
        return top.bitLength() <= DOUBLE_PRECISION_BITS && bottom.bitLength() <= DOUBLE_PRECISION_BITS
                ? top.doubleValue() / bottom.doubleValue()
                : dividend.divide(divisor, MathContext.DECIMAL128).doubleValue();
    }
}
