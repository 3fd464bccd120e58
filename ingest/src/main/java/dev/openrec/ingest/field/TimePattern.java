package dev.openrec.ingest.field;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.stream.Stream;

/** A user's pattern for times, in the letters of {@link DateTimeFormatter}. A time without a zone is UTC. */
public final class TimePattern {
    private static final ZonedDateTime EXAMPLE = ZonedDateTime.of(2019, 11, 24, 15, 36, 47, 0, ZoneOffset.UTC);

    private final String pattern;
    private final DateTimeFormatter formatter;

    /** Fails unless the pattern reads back the date and the hour that it writes. That catches slips such as {@code YYYY}, or {@code hh} without {@code a}. */
    public TimePattern(String pattern) {
        this.pattern = pattern;
        try {
            formatter = new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .appendPattern(pattern)
                    .parseDefaulting(ChronoField.ERA, 1)
                    .toFormatter(Locale.ENGLISH)
                    .withResolverStyle(ResolverStyle.STRICT);
            TemporalAccessor parsed = formatter.parse(formatter.format(EXAMPLE));
            boolean losesClock = parsed.query(TemporalQueries.localTime()) == null
                    && Stream.of(ChronoField.HOUR_OF_AMPM, ChronoField.HOUR_OF_DAY, ChronoField.MINUTE_OF_HOUR)
                            .anyMatch(parsed::isSupported);
            if (losesClock || !LocalDate.from(parsed).equals(EXAMPLE.toLocalDate())) {
                throw new DateTimeException(pattern);
            }
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new UsageException(
                    "The time format " + Strings.quote(pattern)
                            + " does not give a whole date and time. Write it as in yyyy-MM-dd HH:mm:ss, or with hh and a for AM and PM.");
        }
    }

    Instant parse(String text) throws RejectionException {
        try {
            TemporalAccessor parsed = formatter.parse(text);
            return ZonedDateTime.of(
                            LocalDate.from(parsed),
                            requireNonNullElse(parsed.query(TemporalQueries.localTime()), LocalTime.MIDNIGHT),
                            requireNonNullElse(parsed.query(TemporalQueries.zone()), ZoneOffset.UTC))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new RejectionException(
                    RejectionException.Reason.BAD_TIME,
                    Strings.quote(text) + " is not a time in the format " + Strings.quote(pattern));
        }
    }
}
