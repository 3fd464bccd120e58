package dev.openrec.core.feature;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;

/**
 * The count, value sum and price sums of a group of events. The arithmetic is exact, so tallies can be added in any
 * order, and adding a negated tally undoes the original exactly.
 */
public record EventCountAndSums(
        long count, BigDecimal valueSum, long priceCount, BigDecimal priceSum, BigDecimal priceSquares) {
    public static final EventCountAndSums ZERO =
            new EventCountAndSums(0, BigDecimal.ZERO, 0, BigDecimal.ZERO, BigDecimal.ZERO);

    private static final int DOUBLE_PRECISION_BITS = 53;

    public static EventCountAndSums of(Event event) {
        BigDecimal price = event.price();
        return price == null
                ? new EventCountAndSums(1, event.value(), 0, BigDecimal.ZERO, BigDecimal.ZERO)
                : new EventCountAndSums(1, event.value(), 1, price, price.multiply(price));
    }

    static EventCountAndSums read(ByteReader in) {
        long count = in.number();
        BigDecimal valueSum = in.decimal();
        long priceCount = in.number();
        return priceCount == 0
                ? new EventCountAndSums(count, valueSum, 0, BigDecimal.ZERO, BigDecimal.ZERO)
                : new EventCountAndSums(count, valueSum, priceCount, in.decimal(), in.decimal());
    }

    void write(ByteWriter out) {
        out.number(count).decimal(valueSum).number(priceCount);
        if (priceCount != 0) {
            out.decimal(priceSum).decimal(priceSquares);
        }
    }

    public EventCountAndSums plus(EventCountAndSums other) {
        return new EventCountAndSums(
                count + other.count,
                valueSum.add(other.valueSum),
                priceCount + other.priceCount,
                priceSum.add(other.priceSum),
                priceSquares.add(other.priceSquares));
    }

    public EventCountAndSums negated() {
        return new EventCountAndSums(-count, valueSum.negate(), -priceCount, priceSum.negate(), priceSquares.negate());
    }

    double valueMean() {
        return quotient(valueSum, BigDecimal.valueOf(count));
    }

    double priceMean() {
        return quotient(priceSum, BigDecimal.valueOf(priceCount));
    }

    /** Returns the population standard deviation. The subtraction is exact, so cancellation loses no digits. */
    double priceDeviation() {
        BigDecimal n = BigDecimal.valueOf(priceCount);
        return Math.sqrt(quotient(priceSquares.multiply(n).subtract(priceSum.multiply(priceSum)), n.multiply(n)));
    }

    /** The double nearest to the quotient; 0 if the divisor is 0. */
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
