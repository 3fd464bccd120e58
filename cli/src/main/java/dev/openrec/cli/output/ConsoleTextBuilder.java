package dev.openrec.cli.output;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects the lines of a command's result, and lays out its labelled rows and its tables. */
public final class ConsoleTextBuilder {

    private final List<String> lines = new ArrayList<>();

    private ConsoleTextBuilder() {}

    public static List<String> linesOf(CommandResultPrinter output) {
        ConsoleTextBuilder text = new ConsoleTextBuilder();
        output.describe(text);
        return text.lines;
    }

    public void line(String line) {
        lines.add(line);
    }

    /** Adds an empty line, and then the given one. */
    public void paragraph(String line) {
        lines.addAll(List.of("", line));
    }

    /** Adds an indented line with its label in a column. An empty label continues the row above. */
    public void row(String label, String text) {
        line("  %-11s %s".formatted(label, text));
    }

    public void note(String text) {
        row("Note", text);
    }

    /** Adds a labelled row of right-aligned cells. */
    public void figures(String label, Stream<String> cells) {
        row(label, cells.map(" %11s"::formatted).collect(joining()));
    }

    /** Adds a table. The layout is a format string for one row. */
    public void table(String layout, List<List<String>> rows) {
        rows.forEach(row -> line(layout.formatted(row.toArray()).stripTrailing()));
    }

    /** Returns the width that fits every cell of one column of a table. */
    public static int widthOf(int column, List<List<String>> rows) {
        return rows.stream().mapToInt(row -> row.get(column).length()).reduce(1, Math::max);
    }
}
