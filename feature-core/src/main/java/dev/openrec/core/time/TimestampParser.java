package dev.openrec.core.time;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.EpochTime;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses timestamps in the formats that people and spreadsheets write. A timestamp without a zone is UTC, whatever the
 * machine's zone or locale. Ambiguous text is rejected rather than guessed.
 */
public final class TimestampParser {
    /** A minute of one digit must have seconds or AM or PM after it, and an hour of one digit a minute or AM or PM. Otherwise the text is more likely cut short. */
    private static final String CLOCK = "(?:(?:T|,? +|:)(?<hour>\\d\\d|\\d(?=[:\\d]|\\h?[AP]M))"
            + "(?::?(?<minute>\\d\\d|(?<=:)\\d(?=:|\\h?[AP]M))(?::?(?<second>\\d\\d|(?<=:)\\d)(?:[.,](?<fraction>\\d+))?)?)?"
            + "(?:\\h?(?<half>[AP])M)? *(?<zone>[A-Z+-].*)?)?";

    private static final String WEEKDAY = "(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?";

    /** The accepted date formats. The first is ISO-8601. Only in the last can the day and month be in either order. */
    private static final List<Pattern> FORMATS = Stream.of(
                    "(?<year>\\d{4})[-/.](?<month>\\d{1,2})[-/.](?<day>\\d{1,2})",
                    "(?<year>\\d{4})(?<month>\\d\\d)(?<day>\\d\\d)",
                    WEEKDAY + "(?<day>\\d{1,2})[ /-](?<month>[a-z]{3,9})[ /-](?<year>\\d\\d|\\d{4})",
                    WEEKDAY + "(?<month>[a-z]{3,9}) (?<day>\\d{1,2}),? (?<year>\\d{4})",
                    "(?<day>\\d{1,2})[-/.](?<month>\\d{1,2})[-/.](?<year>\\d\\d|\\d{4})")
            .map(date -> Pattern.compile(date + CLOCK, Pattern.CASE_INSENSITIVE))
            .toList();

    /** The order of C's {@code ctime} and Java's {@code Date}, which puts the year last: {@code Tue Apr 03 18:00:09 +0000 2012}. */
    private static final Pattern YEAR_AFTER_CLOCK =
            Pattern.compile("([A-Za-z]{3} [A-Za-z]{3}) +(\\d{1,2}) (\\d\\d:.*) (\\d{4})");

    private static final Pattern EPOCH_WITH_COMMA = Pattern.compile("\\d{9,13},\\d+");

    private static final Pattern DATE_AS_DIGITS =
            Pattern.compile("(19|20)\\d\\d((0[1-9]|1[0-2])([0-3]\\d(\\d{4}|\\d{6}|\\d{9})?)?)?");

    private static final Pattern DATE_AND_HOUR =
            Pattern.compile("(199\\d|20\\d\\d)(0[1-9]|1[0-2])(0[1-9]|[12]\\d|3[01])([01]\\d|2[0-4])");

    private TimestampParser() {}

    /** Without a {@code dateOrder}, a date that could be read either way round is rejected. */
    public static Instant parse(String text, @Nullable DayMonthOrder dateOrder) throws RejectionException {
        BigDecimal number = DecimalText.parse(
                text.indexOf(',') > 0 && EPOCH_WITH_COMMA.matcher(text).matches() ? text.replace(',', '.') : text);
        if (number != null) {
            return epoch(text, number);
        }
        Matcher yearLast = YEAR_AFTER_CLOCK.matcher(text);
        String yearBeforeClock = yearLast.matches() ? yearLast.replaceFirst("$1 $2 $4 $3") : text;
        for (Pattern format : FORMATS) {
            Matcher parts = format.matcher(yearBeforeClock);
            if (parts.matches()) {
                try {

                    return inZone(LocalDateTime.of(date(parts, dateOrder), clock(parts)), parts);
                } catch (DateTimeException e) {
                    throw bad(text, "is not a real date and time");
                }
            }
        }
        throw bad(text, "is not epoch seconds, milliseconds or an ISO-8601 time");
    }

    /**
     * Whether the text could be {@code yyyyMMddHH}. Some epoch seconds from 2033 on look the same, and {@link #parse}
     * reads such text as epoch seconds.
     */
    public static boolean mayBeDateAndHour(String text) {
        return text.length() == 10 && DATE_AND_HOUR.matcher(text).matches();
    }

    /** Returns the rejection for digits that could be either a date or an epoch time. */
    public static RejectionException dateOrEpoch(String text) {
        return ambiguous(
                text,
                "could be a date or an epoch time; write it as ISO-8601, or give " + OptionNameInMessage.TIME_FORMAT);
    }

    /** Whether the text looks like a date without separators, such as 20191014, rather than a plausible epoch time. */
    public static boolean isDateAsDigits(String text) {
        return DATE_AS_DIGITS.matcher(text).matches();
    }

    private static Instant epoch(String text, BigDecimal number) throws RejectionException {
        if (number.scale() < 0) {
            throw new RejectionException(
                    Reason.AMBIGUOUS_NUMBER,
                    Strings.quote(text) + " has lost its last digits, as in a spreadsheet; write the whole number");
        }
        if (isDateAsDigits(text)) {
            throw dateOrEpoch(text);
        }
        BigInteger whole = number.toBigInteger();
        if (whole.abs().bitLength() >= Long.SIZE) {
            throw bad(text, "is too large for an epoch time");
        }
        // The magnitude gives the unit, also before 1970.
        long unitsPerSecond = EpochTime.unitsPerSecond(Math.abs(whole.longValue()));
        return Instant.ofEpochMilli(
                unitsPerSecond == 1
                        ? number.movePointRight(3).longValue()
                        : whole.longValue() / (unitsPerSecond / 1000));
    }

    private static LocalDate date(Matcher parts, @Nullable DayMonthOrder order) throws RejectionException {
        if (parts.group("year").length() < 4) {
            throw ambiguous(parts.group(), "has a two-digit year; write all four");
        }
        int day = Integer.parseInt(parts.group("day"));
        int month = month(parts.group("month"));
        boolean eitherWay = parts.pattern().equals(FORMATS.get(FORMATS.size() - 1));
        if (eitherWay && order == null && day != month && day <= 12 && month <= 12) {
            throw ambiguous(
                    parts.group(),
                    "could have the day or the month first; import takes " + OptionNameInMessage.DATE_ORDER
                            + " dmy or mdy");
        }
        int year = Integer.parseInt(parts.group("year"));
        boolean monthFirst = eitherWay && (order == null ? month > 12 : order == DayMonthOrder.MDY);
        return LocalDate.of(year, monthFirst ? day : month, monthFirst ? month : day);
    }

    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        return Stream.of(Month.values())
                .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .findFirst()
                .orElseThrow(() -> new DateTimeException(text))
                .getValue();
    }

    private static LocalTime clock(Matcher parts) {
        int hour = numberOrZero(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            hour = ChronoField.CLOCK_HOUR_OF_AMPM.checkValidIntValue(hour) % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
        }
        String millis = (requireNonNullElse(parts.group("fraction"), "") + "000").substring(0, 3);
        return LocalTime.of(hour, numberOrZero(parts.group("minute")), numberOrZero(parts.group("second")))
                .with(ChronoField.MILLI_OF_SECOND, Integer.parseInt(millis));
    }

    private static Instant inZone(LocalDateTime time, Matcher parts) throws RejectionException {
        String zone = parts.group("zone");
        if (zone == null || zone.equalsIgnoreCase("UTC") || zone.equalsIgnoreCase("Z")) {
            return time.toInstant(ZoneOffset.UTC);
        }
        List<ZoneOffset> offsets;
        try {
            // A numeric offset is unambiguous, so any zone name after it is dropped.
            offsets = ZoneId.of(zone.replaceFirst("(?<=\\d)[ \\[].*", ""))
                    .getRules()
                    .getValidOffsets(time);
        } catch (DateTimeException unknownZone) {
            offsets = List.of();
        }
        if (offsets.size() != 1) {
            throw ambiguous(parts.group(), "has a zone that gives no single offset; write UTC, or one like +02:00");
        }
        return time.toInstant(offsets.get(0));
    }

    private static int numberOrZero(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    private static RejectionException bad(String text, String why) {
        return new RejectionException(Reason.BAD_TIME, Strings.quote(text) + " " + why);
    }

    private static RejectionException ambiguous(String text, String why) {
        return new RejectionException(Reason.AMBIGUOUS_DATE, Strings.quote(text) + " " + why);
    }
}
