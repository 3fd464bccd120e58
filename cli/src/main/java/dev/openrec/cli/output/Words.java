package dev.openrec.cli.output;

import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Small pieces of wording, the same whatever the machine's locale or zone. */
public final class Words {
    private Words() {}

    /** Quotes a word if a shell would not take it as it is. */
    public static String forShell(String word) {
        return word.matches("[\\w./:@%+,-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    /** For echoing arguments that may hold a password, in a URL or in a setting that the shell has split. */
    public static String withoutPasswords(String text) {
        return text.replaceAll("://.*@", "://***@").replaceAll("(?is)(password|secret)=.*", "$1=***");
    }

    static String number(long number) {
        return String.format(Locale.ROOT, "%,d", number);
    }

    static String count(long number, String thing) {
        return number(number) + " " + thing + (number == 1 ? "" : "s");
    }

    /** As in "3 users, 1 item". */
    static String counts(Map<String, Long> byThing) {
        return byThing.entrySet().stream()
                .map(e -> count(e.getValue(), e.getKey()))
                .collect(Collectors.joining(", "));
    }

    /** As in "not-json 3, bad-time 1". */
    static String breakdown(Map<String, Long> byName) {
        return byName.entrySet().stream()
                .map(e -> e.getKey() + " " + number(e.getValue()))
                .collect(Collectors.joining(", "));
    }

    static long total(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    static String time(long epochSeconds) {
        return Instant.ofEpochSecond(epochSeconds).toString();
    }

    /** One line of a summary, with its label in a column. */
    static String row(String label, String text) {
        return "  " + label + " ".repeat(Math.max(1, 12 - label.length())) + text;
    }
}
