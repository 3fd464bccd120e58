package dev.openrec.cli.settings;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.TimestampParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses the values of flags. Each method takes the name of the flag or setting, for its error message. */
public final class ArgumentParsers {
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,9})\\s*([smhd]?)");
    private static final Map<String, Integer> SECONDS_BY_UNIT = Map.of("", 1, "s", 1, "m", 60, "h", 3600, "d", 86_400);
    private static final Duration MAX_RECALL_DURATION = Duration.ofDays(30);

    private ArgumentParsers() {}

    /** Fails the command as wrong usage unless the condition holds. */
    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new UsageException(message);
        }
    }

    public static Duration duration(String name, String text) {
        Matcher parts = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
        require(parts.matches(), name + " takes a whole number and s, m, h or d, as in 5m.");
        return Duration.ofSeconds(Long.parseLong(parts.group(1)) * requireNonNull(SECONDS_BY_UNIT.get(parts.group(2))));
    }

    /** Requires a unit, so that a bare number that is meant as days cannot delete all but the last seconds. */
    public static Duration positiveDuration(String name, String text) {
        Duration duration = duration(name, text);
        require(
                !duration.isZero() && !text.strip().matches("[0-9]+"),
                name + " must be above 0 and have its unit, as in 30d.");
        return duration;
    }

    /** Requires a unit, because a bare number could be meant as seconds or as minutes. */
    public static Duration recallDuration(String name, String text) {
        Duration duration = duration(name, text);
        boolean inRange = !duration.isZero() && duration.compareTo(MAX_RECALL_DURATION) <= 0;
        require(
                inRange && !text.strip().matches("[0-9]+"),
                name + " must be from 1s to 30d, with its unit, as in 10m.");
        return duration;
    }

    public static Instant instant(String name, String text) {
        try {
            return TimestampParser.parse(text, null);
        } catch (RejectionException e) {
            throw new UsageException(name + " " + e.detail());
        }
    }

    /** Returns the UTC day of a date or a time. */
    public static LocalDate day(String name, String text) {
        return LocalDate.ofInstant(instant(name, text), ZoneOffset.UTC);
    }

    /** Parses a flag such as {@code --columns a=b,c=d}, which picocli has already split at the commas. */
    public static Map<String, String> pairs(String name, List<String> texts) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (String text : texts) {
            String[] pair = text.split("=", 2);
            require(
                    pair.length == 2 && !pair[0].isBlank(),
                    name + " takes pairs such as a=b,c=d, not " + Strings.quote(text));
            require(
                    pairs.put(pair[0].strip(), pair[1].strip()) == null,
                    name + " names " + Strings.quote(pair[0]) + " twice.");
        }
        return pairs;
    }
}
