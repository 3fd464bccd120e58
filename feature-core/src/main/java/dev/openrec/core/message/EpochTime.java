package dev.openrec.core.message;

import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/** How a bare number stands for a time: seconds, or from 10^11 up, milliseconds. */
public final class EpochTime {
    public static final long SECONDS_PER_DAY = 86_400;

    /** Every valid time, in seconds, is below this. */
    public static final long SECONDS_LIMIT = 100_000_000_000L;

    private EpochTime() {}

    /** The time in milliseconds, or null if the text is not a whole number from 0 to below 10^14. */
    public static @Nullable Long millis(@Nullable String text) {
        Long number = Decimals.whole(text);
        if (number == null || number < 0 || number >= SECONDS_LIMIT * 1000) {
            return null;
        }
        return number < SECONDS_LIMIT ? number * 1000 : number;
    }

    /** As {@link #millis}, cut to seconds. */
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
