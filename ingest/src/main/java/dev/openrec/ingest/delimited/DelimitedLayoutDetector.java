package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.TextInputFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Detects a delimited file's separator, header and columns from its first lines. */
record DelimitedLayoutDetector(TextInputFile file, ColumnMapping mapping, RowImportOptions options) {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "::");
    private static final int HEADER_WITHIN_ROWS = 50;

    private record Candidate(DelimitedFileLayout layout, List<String> problems) {}

    /** {@code validRows} scores a candidate layout by counting the sample rows that could be imported with it. */
    DelimitedFileLayout detect(ToLongFunction<DelimitedFileLayout> validRows) {
        Candidate best = mapping.isByPosition() ? byPosition(validRows) : byName();
        if (best.problems().isEmpty()) {
            checkOnlyTitlesAbove(best.layout(), validRows);
            return best.layout();
        }
        checkIsText();
        DelimitedRow header = best.layout().header();
        String found = header == null
                ? "Its rows have " + best.layout().width() + " cells"
                : "Line " + header.raw().number() + " has " + listed(header.withoutTrailingBlanks());
        throw new OpenrecException(
                file.errorPrefix() + " has " + String.join(", ", best.problems()) + ".",
                List.of(found + ". Map fields with " + OptionNameInMessage.COLUMNS
                        + " FIELD=HEADER,... or, without a header, FIELD=POSITION,..."));
    }

    static String listed(List<String> names) {
        return names.stream().limit(30).map(Strings::quote).collect(Collectors.joining(", "));
    }

    /**
     * Fails if data rows come before the chosen header, as when files with different headers were concatenated. The
     * check needs a time column, because only a time distinguishes a data row from a title.
     */
    private void checkOnlyTitlesAbove(DelimitedFileLayout layout, ToLongFunction<DelimitedFileLayout> validRows) {
        DelimitedRow header = layout.header();
        if (header == null
                || layout.columns().keySet().stream()
                        .noneMatch(target -> target.name().equals("time"))) {
            return;
        }
        List<DelimitedRow> above = rows(layout.separator()).stream()
                .takeWhile(row -> row.raw().number() < header.raw().number())
                .toList();
        boolean rowsAbove = validRows.applyAsLong(new DelimitedFileLayout(
                                layout.separator(), header, layout.width(), layout.columns(), above))
                        > 1
                || IntStream.range(0, above.size())
                        .mapToObj(i -> withHeaderAt(i, above, layout.separator()))
                        .anyMatch(
                                earlier -> earlier.problems().isEmpty() && validRows.applyAsLong(earlier.layout()) > 0);
        if (rowsAbove) {
            throw new OpenrecException(file.errorPrefix() + " has rows above the header on line "
                    + header.raw().number() + ". If files with different headers were joined, use them one by one.");
        }
    }

    private Candidate withHeaderAt(int index, List<DelimitedRow> rows, String separator) {
        DelimitedRow header = rows.get(index);
        ColumnMapping.Match match = mapping.match(header.withoutTrailingBlanks());
        int width = match.columns().values().stream()
                .mapToInt(c -> c + 1)
                .reduce(header.withoutTrailingBlanks().size(), Math::max);
        return new Candidate(
                new DelimitedFileLayout(
                        separator, header, width, match.columns(), rows.subList(index + 1, rows.size())),
                match.problems());
    }

    /** Takes the best-matching row as the header, so title lines above it are skipped. */
    private Candidate byName() {
        List<Candidate> candidates = new ArrayList<>();
        for (String separator : separators()) {
            List<DelimitedRow> rows = rows(separator);
            for (int i = 0; i < Math.min(rows.size(), HEADER_WITHIN_ROWS); i++) {
                Candidate candidate = withHeaderAt(i, rows, separator);
                if (!isLikelyData(rows, i, candidate.layout())) {
                    candidates.add(candidate);
                }
            }
        }
        return bestOf(
                candidates,
                Comparator.<Candidate, Boolean>comparing(
                                candidate -> candidate.problems().isEmpty())
                        .thenComparingInt(
                                candidate -> candidate.layout().columns().size())
                        .thenComparingInt(candidate -> candidate.layout().width()));
    }

    /**
     * Whether the row is probably data that happens to contain one field name, such as "user" or "id". It is if at most
     * one column matches and an earlier row has at least as many cells.
     */
    private boolean isLikelyData(List<DelimitedRow> rows, int index, DelimitedFileLayout layout) {
        int cells = rows.get(index).withoutTrailingBlanks().size();
        return mapping.isEmpty()
                && layout.columns().size() <= 1
                && cells > 1
                && rows.subList(0, index).stream()
                        .anyMatch(above -> above.withoutTrailingBlanks().size() >= cells);
    }

    private Candidate byPosition(ToLongFunction<DelimitedFileLayout> validRows) {
        List<Candidate> candidates = new ArrayList<>();
        for (String separator : separators()) {
            List<DelimitedRow> rows = rows(separator);
            if (!rows.isEmpty()) {
                int width = usualWidth(rows);
                ColumnMapping.Match match = mapping.match(Collections.nCopies(width, ""));
                candidates.add(new Candidate(
                        belowAnyHeader(new DelimitedFileLayout(separator, null, width, match.columns(), rows)),
                        match.problems()));
            }
        }
        ToLongFunction<Candidate> valid =
                candidate -> candidate.problems().isEmpty() ? validRows.applyAsLong(candidate.layout()) : -1;
        Comparator<Candidate> fit = Comparator.<Candidate, Boolean>comparing(
                        candidate -> candidate.layout().width() > 1)
                .thenComparingLong(valid);
        Candidate best = bestOf(
                candidates, fit.thenComparingInt(candidate -> candidate.layout().width()));
        List<String> tied = candidates.stream()
                .filter(candidate -> fit.compare(candidate, best) == 0)
                .map(candidate -> Strings.quote(candidate.layout().separator()))
                .toList();
        if (tied.size() > 1 && best.layout().width() > 1 && valid.applyAsLong(best) > 0) {
            throw new OpenrecException(file.errorPrefix() + " could be separated by " + String.join(" or ", tied)
                    + ". Say which with " + OptionNameInMessage.SEPARATOR + ".");
        }
        return best;
    }

    /**
     * Detects a header although the columns are mapped by position. The first row is a header if it has no digits, and
     * a mapped column either has its field's name there or has only numbers below.
     */
    private static DelimitedFileLayout belowAnyHeader(DelimitedFileLayout layout) {
        List<DelimitedRow> rows = layout.sample().stream()
                .dropWhile(row -> row.withoutTrailingBlanks().size() <= 1 && layout.width() > 1)
                .toList();
        if (rows.size() < 2
                || rows.get(0).values().size() != layout.width()
                || rows.get(0).values().stream().anyMatch(cell -> cell.chars().anyMatch(Character::isDigit))) {
            return layout;
        }
        DelimitedRow first = rows.get(0);
        List<DelimitedRow> below = rows.subList(1, rows.size());
        boolean header = layout.columns().entrySet().stream()
                .anyMatch(column -> column.getKey().isNamed(first.values().get(column.getValue()))
                        || below.stream()
                                .allMatch(row -> row.values().size() <= column.getValue()
                                        || row.values().get(column.getValue()).matches("[0-9].*")));
        return header
                ? new DelimitedFileLayout(layout.separator(), first, layout.width(), layout.columns(), below)
                : layout;
    }

    /** Returns the best candidate, or the first of several that are equally good. */
    private Candidate bestOf(List<Candidate> candidates, Comparator<Candidate> order) {
        if (candidates.isEmpty()) {
            checkIsText();
        }
        return candidates.stream()
                .reduce((best, other) -> order.compare(other, best) > 0 ? other : best)
                .orElseThrow(() -> new OpenrecException(file.errorPrefix() + " has no row that can be read."));
    }

    /** Fails if the file is not UTF-8 text, which is the most likely reason that no layout fits. */
    private void checkIsText() {
        byte[] first = file.sample().get(0).bytes();
        String text = new String(first, UTF_8);
        if (text.contains("\0") || !Arrays.equals(text.getBytes(UTF_8), first)) {
            throw new OpenrecException(file.errorPrefix() + " is not UTF-8 text. Save it as CSV in UTF-8.");
        }
    }

    private List<String> separators() {
        return options.separator() == null ? SEPARATORS : List.of(options.separator());
    }

    /** Splits the sample into rows, dropping those that cannot be parsed. */
    private List<DelimitedRow> rows(String separator) {
        Iterator<TextLine> lines = file.sample().iterator();
        CsvCellSplitter reader = new CsvCellSplitter(() -> lines.hasNext() ? lines.next() : null, separator);
        return Stream.iterate(reader.next(), Objects::nonNull, row -> reader.next())
                .filter(row -> row.fault() == null)
                .toList();
    }

    /**
     * Returns the most common number of cells. A tie goes to the larger number, because truncated rows are more common
     * than long ones.
     */
    private static int usualWidth(List<DelimitedRow> rows) {
        Map<Integer, Long> counts =
                rows.stream().collect(Collectors.groupingBy(row -> row.values().size(), Collectors.counting()));
        return Collections.max(
                        counts.entrySet(),
                        Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .getKey();
    }
}
