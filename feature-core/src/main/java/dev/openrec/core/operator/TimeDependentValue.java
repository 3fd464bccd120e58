package dev.openrec.core.operator;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A result that changes with the as-of time while the events stay the same. It gives the value at any time. */
public sealed interface TimeDependentValue {
    /** Returns a Double or a Map from String to Double, or null if the value is undefined. */
    @Nullable
    Object at(long asOfTime);

    /** Returns the value of an operator's result, which may or may not depend on the time. */
    static @Nullable Object valueOf(@Nullable Object result, long asOfTime) {
        return result instanceof TimeDependentValue dependent ? dependent.at(asOfTime) : result;
    }

    record SecondsSince(long time) implements TimeDependentValue {
        @Override
        public Double at(long asOfTime) {
            return (double) (asOfTime - time);
        }
    }

    /** A sum that has the given value at {@code time}, and halves with each half-life. */
    record Decaying(double sum, long time, long halfLifeSeconds) implements TimeDependentValue {
        private static final MathContext RESULT_DIGITS = new MathContext(12);

        /** Returns the growth over these seconds. StrictMath gives the same bits on every machine. */
        static double powerOfTwo(long seconds, long halfLifeSeconds) {
            return StrictMath.pow(2, (double) seconds / (double) halfLifeSeconds);
        }

        @Override
        public Double at(long asOfTime) {
            double decayed = sum * powerOfTwo(time - asOfTime, halfLifeSeconds);
            // Rounding removes the error of the weights, so that an event at the as-of time counts as exactly 1.
            return new BigDecimal(NumberOutput.toString(decayed, true), RESULT_DIGITS).doubleValue();
        }
    }

    /** The quotient of two results. It is null if one of them is null, or if the denominator is 0. */
    record Division(@Nullable Object numerator, @Nullable Object denominator) implements TimeDependentValue {
        /** Returns the quotient itself, unless one of the results depends on the time. */
        public static @Nullable Object of(@Nullable Object numerator, @Nullable Object denominator) {
            Division division = new Division(numerator, denominator);
            return numerator instanceof TimeDependentValue || denominator instanceof TimeDependentValue
                    ? division
                    : division.at(0);
        }

        /** A tiny divisor can overflow the quotient, and JSON has no infinity, so the result is capped. */
        public static double divide(double dividend, double divisor) {
            return Math.max(-Double.MAX_VALUE, Math.min(Double.MAX_VALUE, dividend / divisor));
        }

        @Override
        public @Nullable Double at(long asOfTime) {
            return valueOf(numerator, asOfTime) instanceof Double dividend
                            && valueOf(denominator, asOfTime) instanceof Double divisor
                            && divisor != 0
                    ? Double.valueOf(divide(dividend, divisor) + 0.0)
                    : null;
        }
    }

    /** The groups with the largest values. Groups with equal values stay in the order of {@code resultsByGroup}. */
    record LargestGroups(Map<String, Object> resultsByGroup, int limit) implements TimeDependentValue {
        /** Returns the map itself, unless one of the results depends on the time. */
        public static Object of(Map<String, Object> resultsByGroup, int limit) {
            LargestGroups groups = new LargestGroups(resultsByGroup, limit);
            return resultsByGroup.values().stream().anyMatch(TimeDependentValue.class::isInstance)
                    ? groups
                    : groups.at(0);
        }

        @Override
        public Map<String, Double> at(long asOfTime) {
            List<Map.Entry<String, Double>> groups = new ArrayList<>();
            resultsByGroup.forEach((group, result) -> {
                if (valueOf(result, asOfTime) instanceof Double number) {
                    groups.add(Map.entry(group, number));
                }
            });
            groups.sort(Map.Entry.<String, Double>comparingByValue().reversed());
            Map<String, Double> largest = new LinkedHashMap<>();
            groups.subList(0, Math.min(groups.size(), limit))
                    .forEach(group -> largest.put(group.getKey(), group.getValue()));
            return largest;
        }
    }
}
