package dev.openrec.cli.output;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Collects the lines of a command's result, and lays out its labelled rows and its tables. */
public final class TextOutput {
    private static final int MAX_COLUMN_WIDTH = 40;

    private final List<String> lines = new ArrayList<>();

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

    /** Adds a table. The layout is a format string for one row, in which the width {@code *} fits the widest cell. */
    public void table(String layout, List<List<String>> rows) {
        String[] formats = layout.split("(?=%)");
        for (int column = 0; column < formats.length; column++) {
            int width = 1;
            for (List<String> row : rows) {
                width = Math.max(
                        width, Math.min(MAX_COLUMN_WIDTH, row.get(column).length()));
            }
            formats[column] = formats[column].replace("*", String.valueOf(width));
        }
        rows.forEach(
                row -> line(String.join("", formats).formatted(row.toArray()).stripTrailing()));
    }

    List<String> lines() {
        return lines;
    }
}
