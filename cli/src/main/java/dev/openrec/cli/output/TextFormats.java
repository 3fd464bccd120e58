package dev.openrec.cli.output;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.message.Event;
import dev.openrec.core.message.Strings;
import dev.openrec.core.time.DayRange;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Small pieces of wording, the same whatever the machine's locale or zone. */
public final class TextFormats {
    private TextFormats() {}

    /** Quotes a word if a shell would not take it as it is. */
    public static String forShell(String word) {
        return word.matches("[\\w./:@%+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** For echoing arguments that may hold a password, in a URL or in a setting that the shell has split. */
    public static String withoutPasswords(String text) {
        return text.replaceAll("://.*@", "://***@").replaceAll("(?is)(password|secret|jwt|token)=.*", "$1=***");
    }

    public static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    public static String count(long number, String thing) {
        return number(number) + " " + thing + (number == 1 ? "" : "s");
    }

    /** As in "3 users, 1 item". */
    public static String counts(Map<String, Long> byThing) {
        return byThing.entrySet().stream()
                .map(e -> count(e.getValue(), e.getKey()))
                .collect(Collectors.joining(", "));
    }

    /** As in "not-json 3, bad-time 1". */
    public static String breakdown(Map<String, Long> byName) {
        return byName.entrySet().stream()
                .map(e -> e.getKey() + " " + number(e.getValue()))
                .collect(Collectors.joining(", "));
    }

    public static long total(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    /** The first few runs of days. */
    public static String runs(Collection<LocalDate> days) {
        List<DayRange> runs = DayRange.consecutiveRanges(days);
        return runs.stream().limit(3).map(DayRange::toString).collect(Collectors.joining(", "))
                + (runs.size() > 3 ? ", ..." : "");
    }

    public static String time(long epochSeconds) {
        return Instant.ofEpochSecond(epochSeconds).toString();
    }

    /** In its largest whole unit, as in "10m". */
    public static String span(Duration span) {
        long seconds = span.toSeconds();
        if (seconds % 3600 == 0) {
            return seconds % 86_400 == 0 ? span.toDays() + "d" : span.toHours() + "h";
        }
        return seconds % 60 == 0 ? span.toMinutes() + "m" : seconds + "s";
    }

    /** One line of a summary, with its label in a column. */
    public static String row(String label, String text) {
        return "  " + label + " ".repeat(Math.max(1, 12 - label.length())) + text;
    }

    /** One line of a table of numbers. */
    public static String columns(String label, Stream<String> cells) {
        return row(
                label,
                cells.map(cell -> " ".repeat(Math.max(1, 12 - cell.length())) + cell)
                        .collect(Collectors.joining()));
    }

    /** Ends a sentence, as in "4 ids ("a", "b", "c", ...)". */
    public static String unknownIds(List<String> names, String thing) {
        return count(names.size(), thing) + " ("
                + names.stream().limit(3).map(Strings::quote).collect(Collectors.joining(", "))
                + (names.size() > 3 ? ", ...)" : ")")
                + (names.stream().anyMatch(id -> id.matches("[0-9]+\\.0+|[0-9.]+E\\+[0-9]+"))
                        ? "; has a spreadsheet rewritten them as numbers?"
                        : ".");
    }

    /** A tombstone may lack any part. */
    public static String event(Event event) {
        return requireNonNullElse(event.action(), "event") + " by "
                + Strings.quote(requireNonNullElse(event.userId(), "")) + " on "
                + Strings.quote(requireNonNullElse(event.itemId(), "")) + " at " + time(event.time());
    }
}
