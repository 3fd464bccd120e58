package dev.openrec.cli.settings;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.time.TimestampParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the times that flags and settings take. */
public final class TimeArguments {
    private static final Pattern SPAN = Pattern.compile("([0-9]{1,9})\\s*([smhd]?)");
    private static final Map<String, Integer> SECONDS_IN = Map.of("", 1, "s", 1, "m", 60, "h", 3600, "d", 86_400);

    private TimeArguments() {}

    public static Duration span(String flag, String text) {
        Matcher span = SPAN.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!span.matches()) {
            throw new UsageException(flag + " takes a whole number and s, m, h or d, as in 5m.");
        }
        return Duration.ofSeconds(Long.parseLong(span.group(1)) * requireNonNull(SECONDS_IN.get(span.group(2))));
    }

    public static Instant moment(String flag, String text) {
        try {
            return TimestampParser.parse(text, null);
        } catch (RejectionException e) {
            throw new UsageException(flag + " " + e.detail());
        }
    }

    /** The UTC day that a time falls on. */
    public static LocalDate day(String flag, String text) {
        return LocalDate.ofInstant(moment(flag, text), ZoneOffset.UTC);
    }
}
