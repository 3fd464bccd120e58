package dev.openrec.core.feature;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.Event;
import dev.openrec.core.operator.MomentOperator;
import java.math.BigDecimal;

/**
 * The count, value sum and price sums of a group of events. The arithmetic is exact, so tallies can be added in any
 * order, and adding a negated tally undoes the original exactly.
 */
public record EventCountAndSums(
        long count, BigDecimal valueSum, long priceCount, BigDecimal priceSum, BigDecimal priceSquares) {
    public static final EventCountAndSums ZERO =
            new EventCountAndSums(0, BigDecimal.ZERO, 0, BigDecimal.ZERO, BigDecimal.ZERO);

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
        return MomentOperator.mean(count, valueSum);
    }

    double priceMean() {
        return MomentOperator.mean(priceCount, priceSum);
    }

    double priceDeviation() {
        return MomentOperator.deviation(priceCount, priceSum, priceSquares);
    }
}
