package dev.openrec.cli.output;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayRange;
import dev.openrec.recall.model.RecallUserEvent;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.text.CaseUtils;

/** Formats numbers, times and lists for people. The results do not depend on the machine's locale or time zone. */
public final class HumanReadableFormats {
    private static final int EXAMPLES_SHOWN = 3;

    private HumanReadableFormats() {}

    /** Quotes a word if a shell would otherwise split or expand it. */
    public static String quoteForShell(String word) {
        return word.matches("[\\w./:@%+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    /** For example, "512 bytes" or "1.5 MiB". */
    public static String size(long bytes) {
        int unit = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
        return unit == 0
                ? count(bytes, "byte")
                : String.format(
                        Locale.ROOT, "%.1f %siB", (double) bytes / (1L << (10 * unit)), "KMGTPE".charAt(unit - 1));
    }

    /** For example, "1 file" or "2,000 files". */
    public static String count(long number, String noun) {
        return number(number) + " " + noun + (number == 1 ? "" : "s");
    }

    /** For example, "3 users, 1 item". */
    public static String counts(Map<String, Long> byNoun) {
        return commaList(byNoun.entrySet(), entry -> count(entry.getValue(), entry.getKey()));
    }

    /** For example, "not-json 3, bad-time 1". */
    public static String breakdown(Map<?, ? extends Number> byName) {
        return commaList(
                byName.entrySet(),
                entry -> entry.getKey() + " " + number(entry.getValue().longValue()));
    }

    public static long total(Map<?, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    public static <T> String commaList(Collection<T> values, Function<T, String> format) {
        return values.stream().map(format).collect(joining(", "));
    }

    /** Returns the last values, up to the limit. */
    public static <T> List<T> last(int limit, List<T> values) {
        return values.subList(Math.max(0, values.size() - limit), values.size());
    }

    /** Spells a constant such as OTHER_CATALOG as the JSON name "otherCatalog". */
    public static String camelCase(Enum<?> constant) {
        return CaseUtils.toCamelCase(constant.name().toLowerCase(Locale.ROOT), false, '_');
    }

    /** Lists the first few ranges of consecutive days. */
    public static String dayRanges(Collection<LocalDate> days) {
        return firstFew(DayRange.consecutiveRanges(days), DayRange::toString);
    }

    public static String isoTime(long epochSeconds) {
        return Instant.ofEpochSecond(epochSeconds).toString();
    }

    /** Uses the largest unit that divides the duration, as in "10m". */
    public static String duration(Duration duration) {
        long seconds = duration.toSeconds();
        if (seconds % 3600 == 0) {
            return seconds % 86_400 == 0 ? duration.toDays() + "d" : duration.toHours() + "h";
        }
        return seconds % 60 == 0 ? duration.toMinutes() + "m" : seconds + "s";
    }

    /** Returns the end of a sentence about ids that matched nothing, as in {@code 4 ids ("a", "b", "c", ...).} */
    public static String unknownIds(List<String> ids, String noun) {
        boolean lookRewritten = ids.stream().anyMatch(id -> id.matches("[0-9]+\\.0+|[0-9.]+E\\+[0-9]+"));
        return count(ids.size(), noun) + " (" + firstFew(ids, Strings::quote) + ")"
                + (lookRewritten ? "; has a spreadsheet rewritten them as numbers?" : ".");
    }

    /** Describes an event in one phrase. The event of a tombstone may lack its action, user or item. */
    public static String eventSummary(Event event) {
        return requireNonNullElse(event.action(), "event") + " by "
                + Strings.quote(requireNonNullElse(event.userId(), "")) + " on "
                + Strings.quote(requireNonNullElse(event.itemId(), "")) + " at " + isoTime(event.time());
    }

    public static String hbaseRows(long written, long keysTooLong) {
        return count(written, "row") + " put or removed"
                + (keysTooLong == 0
                        ? ""
                        : "; " + number(keysTooLong) + " left out, because their ids are too long for a row key");
    }

    /** Describes the events that recall has left out because a name in them is too long. */
    public static String overlongEvents(long events) {
        return count(events, "event") + " with an id, scene or type of over " + RecallUserEvent.MAX_NAME_LENGTH
                + " characters";
    }

    private static <T> String firstFew(List<T> values, Function<T, String> format) {
        return values.size() <= EXAMPLES_SHOWN
                ? commaList(values, format)
                : commaList(values.subList(0, EXAMPLES_SHOWN), format) + ", ...";
    }
}
