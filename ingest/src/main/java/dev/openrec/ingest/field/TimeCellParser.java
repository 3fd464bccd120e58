package dev.openrec.ingest.field;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayMonthOrder;
import dev.openrec.core.time.TimestampParser;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses a row's time, and rejects implausible times, which usually come from a truncated line.
 *
 * @param pattern if not null, the only spelling that is accepted
 */
public record TimeCellParser(
        @Nullable DayMonthOrder dateOrder, @Nullable TimePattern pattern) {
    public static final TimeCellParser DEFAULT = new TimeCellParser(null, null);

    private static final Instant EARLIEST = Instant.parse("1990-01-01T00:00:00Z");

    /** Epoch milliseconds that were truncated to eleven digits parse as seconds at or after this time. */
    private static final Instant TOO_LATE = Instant.ofEpochSecond(10_000_000_000L);

    /** A smaller number is more likely a spreadsheet's day number, or cut short, than a time around the start of 1970. */
    private static final long SMALLEST_EPOCH_SECONDS = 10_000_000;

    /** Java and Spark write an epoch time in a double this way, with all its digits. A rounded number has "E+". */
    private static final Pattern JAVA_DOUBLE = Pattern.compile("[1-9]\\.\\d{1,20}E\\d{1,2}");

    private static final Instant EARLIEST_PUBLICATION = Instant.parse("1000-01-01T00:00:00Z");

    /** Returns the text of a time that a record holds as a number. */
    public static String textOfNumber(JsonNode number) {
        String text = requireNonNull(FieldPath.textOf(number));
        return JAVA_DOUBLE.matcher(text).matches() ? new BigDecimal(text).toPlainString() : text;
    }

    /** Whether the text is a date or a time in a recognised spelling other than an epoch number, even an ambiguous one. */
    public static boolean isSpelledTime(String text) {
        try {
            TimestampParser.parse(text.strip(), null);
            return DecimalText.parse(text) == null;
        } catch (RejectionException e) {
            return e.reason() == RejectionException.Reason.AMBIGUOUS_DATE && DecimalText.parse(text) == null;
        }
    }

    /** Parses the time of an event, a label or a user. */
    public Instant read(String cell, Instant now) throws RejectionException {
        Instant time = readNotCenturiesAhead(cell, now);
        if (time.isBefore(EARLIEST)) {
            throw bad(cell, "is before 1990; is the line cut short, or is it a spreadsheet's day number?");
        }
        return time;
    }

    /** Parses the time of an item, such as a film or a book, which may be older than 1990. */
    Instant readOfItem(String cell, Instant now) throws RejectionException {
        Instant time = readNotCenturiesAhead(cell, now);
        boolean smallNumber = pattern == null
                && DecimalText.parse(cell) != null
                && Math.abs(time.getEpochSecond()) < SMALLEST_EPOCH_SECONDS;
        if (smallNumber || time.isBefore(EARLIEST_PUBLICATION)) {
            throw bad(cell, "is not a plausible time; is the line cut short, or is it a spreadsheet's day number?");
        }
        return time;
    }

    /** Returns the epoch seconds of an expiry, which may be as late as the year 9999 and then has twelve digits. */
    String readExpiry(String cell) throws RejectionException {
        return pattern == null && cell.matches("[0-9]{12}") && !TimestampParser.isDateAsDigits(cell)
                ? cell
                : Long.toString(parse(cell).getEpochSecond());
    }

    /** Whether the text has the user's pattern. */
    public boolean fitsPattern(String text) {
        if (pattern == null) {
            return false;
        }
        try {
            pattern.parse(text.strip());
            return true;
        } catch (RejectionException otherSpelling) {
            return false;
        }
    }

    /** Parses an operand of a comparison. That may be a constant, so it need not have the pattern, nor be a plausible time. */
    public Instant readOperand(String text) throws RejectionException {
        if (fitsPattern(text)) {
            return parse(text);
        }
        if (TimestampParser.mayBeDateAndHour(text)) {
            throw TimestampParser.dateOrEpoch(text);
        }
        return TimestampParser.parse(text.strip(), dateOrder);
    }

    private Instant readNotCenturiesAhead(String cell, Instant now) throws RejectionException {
        Instant time = parse(cell);
        if (pattern == null && time.isAfter(now) && TimestampParser.mayBeDateAndHour(cell.strip())) {
            throw TimestampParser.dateOrEpoch(cell);
        }
        if (!time.isBefore(TOO_LATE)) {
            throw bad(cell, "is centuries ahead; is the line cut short?");
        }
        return time;
    }

    private Instant parse(String cell) throws RejectionException {
        return pattern == null ? TimestampParser.parse(cell.strip(), dateOrder) : pattern.parse(cell.strip());
    }

    /**
     * Checks the last cell of a file that has no final line break, where {@code 2019-10-2} may be a truncated {@code
     * 2019-10-21}.
     */
    public static void checkNotTruncated(String cell, List<String> cellsAbove) throws RejectionException {
        String shape = shapeOf(cell);
        boolean cut = DecimalText.parse(cell) == null
                && !cell.isEmpty()
                && !cellsAbove.isEmpty()
                && cellsAbove.stream()
                        .map(TimeCellParser::shapeOf)
                        .allMatch(whole -> whole.startsWith(shape) && !whole.equals(shape));
        if (cut) {
            throw bad(cell, "ends the file and is shorter than the times above it; is the line cut short?");
        }
    }

    private static String shapeOf(String cell) {
        return cell.replaceAll("[0-9]", "0");
    }

    private static RejectionException bad(String cell, String why) {
        return new RejectionException(Reason.BAD_TIME, Strings.quote(cell) + " " + why);
    }
}
