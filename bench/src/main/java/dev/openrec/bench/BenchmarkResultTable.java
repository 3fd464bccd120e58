package dev.openrec.bench;

import com.google.errorprone.annotations.FormatMethod;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Collects the benchmark results, and prints them as a Markdown table. */
final class BenchmarkResultTable {
    private final List<String> lines =
            new ArrayList<>(List.of("| Row | Measured | Baseline | Target | Met |", "|---|---|---|---|---|"));
    private boolean missed;

    /** Prints a progress message to standard error. */
    @FormatMethod
    static void note(String format, Object... values) {
        System.err.println(text(format, values));
    }

    @FormatMethod
    static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }

    void add(String row, String measured, String baseline, String target, boolean met) {
        lines.add("| " + String.join(" | ", row, measured, baseline, target, met ? "yes" : "**no**") + " |");
        note("%s", lines.get(lines.size() - 1));
        missed |= !met;
    }

    /** Adds a row whose target is to take at most {@code most} times as long as the baseline. */
    void addTimes(String row, double seconds, String baseline, double baselineSeconds, double most) {
        add(
                row,
                text("%.1f s: %.2f times", seconds, seconds / baselineSeconds),
                text("%s: %.1f s", baseline, baselineSeconds),
                text("at most %s times", BigDecimal.valueOf(most).stripTrailingZeros()),
                seconds <= most * baselineSeconds);
    }

    /** Returns whether every target was met. */
    boolean print() {
        lines.forEach(System.out::println);
        return !missed;
    }
}
