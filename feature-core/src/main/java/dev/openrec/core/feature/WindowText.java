package dev.openrec.core.feature;

import dev.openrec.core.message.EpochTime;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats and parses the length of a window, such as {@code 7d}. */
public final class WindowText {
    public static final Duration LONGEST_WINDOW = Duration.ofDays(36_500);

    /** An upper-case M is left out, since it could mean minutes or months. */
    private static final Pattern LENGTH = Pattern.compile("([0-9]{1,10})([smhdwSHDW])");

    private WindowText() {}

    /** Formats a window in the largest unit, up to days, that divides it evenly. */
    public static String of(Duration window) {
        long seconds = window.toSeconds();
        if (seconds % 3600 == 0) {
            return seconds % EpochTime.SECONDS_PER_DAY == 0 ? window.toDays() + "d" : window.toHours() + "h";
        }
        return seconds % 60 == 0 ? window.toMinutes() + "m" : seconds + "s";
    }

    /** Returns empty unless the text is a length from one second to {@link #LONGEST_WINDOW}. */
    public static Optional<Duration> parse(String text) {
        Matcher parts = LENGTH.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        Duration unit = switch (parts.group(2).toLowerCase(Locale.ROOT)) {
            case "s" -> Duration.ofSeconds(1);
            case "m" -> Duration.ofMinutes(1);
            case "h" -> Duration.ofHours(1);
            case "d" -> Duration.ofDays(1);
            default -> Duration.ofDays(7);
        };
        return Optional.of(unit.multipliedBy(Long.parseLong(parts.group(1))))
                .filter(length -> !length.isZero() && length.compareTo(LONGEST_WINDOW) <= 0);
    }
}
