package dev.openrec.ingest.delimited;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayMonthOrder;
import dev.openrec.core.time.TimestampParser;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a row's time, and rejects implausible times, which usually come from a truncated line. */
public final class TimeCellParser {
    private static final Instant EARLIEST = Instant.parse("1990-01-01T00:00:00Z");

    /** Epoch milliseconds that were truncated to eleven digits parse as seconds at or after this time. */
    private static final Instant TOO_LATE = Instant.ofEpochSecond(10_000_000_000L);

    private static final Pattern FRACTIONAL_EPOCH = Pattern.compile("([0-9]{9,13})[.,]([0-9]+)");

    private TimeCellParser() {}

    /** Parses a label's time to the millisecond. Unlike in an import, an epoch time may have a fraction. */
    public static Instant readWithFraction(String cell, @Nullable DayMonthOrder order, Instant now)
            throws RejectionException {
        Matcher fractional = FRACTIONAL_EPOCH.matcher(cell);
        if (!fractional.matches()) {
            return read(cell, order, now);
        }
        Instant whole = read(fractional.group(1), order, now);
        boolean inSeconds = whole.getEpochSecond() == Long.parseLong(fractional.group(1));
        return inSeconds ? whole.plusMillis(Long.parseLong((fractional.group(2) + "00").substring(0, 3))) : whole;
    }

    static Instant read(String cell, @Nullable DayMonthOrder order, Instant now) throws RejectionException {
        Instant time = TimestampParser.parse(cell.strip(), order);
        if (time.isAfter(now) && TimestampParser.mayBeDateAndHour(cell.strip())) {
            throw TimestampParser.dateOrEpoch(cell);
        }
        if (time.isBefore(EARLIEST)) {
            throw bad(cell, "is before 1990; is the line cut short, or is it a spreadsheet's day number?");
        }
        if (!time.isBefore(TOO_LATE)) {
            throw bad(cell, "is centuries ahead; is the line cut short?");
        }
        return time;
    }

    /**
     * Checks the last cell of a file that has no final line break, where {@code 2019-10-2} may be a truncated {@code
     * 2019-10-21}.
     */
    static void checkNotTruncated(String cell, List<String> cellsAbove) throws RejectionException {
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
