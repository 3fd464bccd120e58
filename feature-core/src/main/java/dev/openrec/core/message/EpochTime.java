package dev.openrec.core.message;

import java.math.BigDecimal;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Converts epoch times whose unit is not stated. The magnitude gives the unit: seconds below 10^11, milliseconds from
 * 10^11, microseconds from 10^14 and nanoseconds from 10^17.
 */
public final class EpochTime {
    public static final long SECONDS_PER_DAY = 86_400;

    /** Every valid time, in seconds, is below this. */
    public static final long SECONDS_LIMIT = 100_000_000_000L;

    private static final long MICROS_FROM = 1000 * SECONDS_LIMIT;
    private static final long NANOS_FROM = 1000 * MICROS_FROM;

    /** A smaller {@code occurredAt} is a version number. */
    public static final long OCCURRED_AT_SECONDS_FROM = 1_000_000_000;

    private EpochTime() {}

    /** The time in milliseconds, or null if the text is not a whole number from 0 to below 2^63. */
    public static @Nullable Long millis(@Nullable String text) {
        Long number = DecimalText.whole(text);
        return number == null || number < 0 ? null : toMillis(number);
    }

    /**
     * Converts an {@code occurredAt} to milliseconds. A value below 10^9 is a version number, and is left unchanged.
     */
    static long occurredAtMillis(BigDecimal number) {
        long whole = number.longValue();
        if (whole < OCCURRED_AT_SECONDS_FROM) {
            return whole;
        }
        return whole < SECONDS_LIMIT ? number.movePointRight(3).longValue() : toMillis(whole);
    }

    /** Converts a whole {@code occurredAt} to milliseconds. */
    public static long occurredAtMillis(long number) {
        return occurredAtMillis(BigDecimal.valueOf(number));
    }

    /** Infers the unit of an epoch time, and returns how many of that unit make a second. */
    public static long unitsPerSecond(long number) {
        if (number < MICROS_FROM) {
            return number < SECONDS_LIMIT ? 1 : 1000;
        }
        return number < NANOS_FROM ? 1_000_000 : 1_000_000_000;
    }

    private static long toMillis(long number) {
        return number < SECONDS_LIMIT ? number * 1000 : number / (unitsPerSecond(number) / 1000);
    }

    /** Like {@link #millis}, but truncated to seconds. */
    public static @Nullable Long seconds(@Nullable String text) {
        Long millis = millis(text);
        return millis == null ? null : millis / 1000;
    }

    public static LocalDate dayOf(long seconds) {
        return LocalDate.ofEpochDay(seconds / SECONDS_PER_DAY);
    }

    public static long lastSecondOf(LocalDate day) {
        return (day.toEpochDay() + 1) * SECONDS_PER_DAY - 1;
    }
}
