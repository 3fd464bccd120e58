package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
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

/** Finds a file's separator, header and columns from its first lines. */
record DelimitedLayoutDetector(TextInputFile file, ColumnMapping mapping, RowImportOptions options) {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "::");
    private static final int HEADER_WITHIN_ROWS = 50;

    private record Candidate(DelimitedFileLayout layout, List<String> problems) {}

    /** {@code validRows} counts the rows of a layout's sample that would import. */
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
                List.of(found
                        + ". Map fields with --columns FIELD=HEADER,... or, without a header, FIELD=POSITION,..."));
    }

    static String listed(List<String> names) {
        return names.stream().limit(30).map(Strings::quote).collect(Collectors.joining(", "));
    }

    /** Joined files can have a better header further down. Only a row with a time can be told from a title, though. */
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

    /** The header is the row that fits best, so a title above it does no harm. */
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

    /** One cell that reads "user" or "id" does not make a header of a row below another as full. */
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
                    + ". Say which with --separator.");
        }
        return best;
    }

    /** Positions may be given for a file with a header: a first row without digits, over numbers or with our names. */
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

    /** The first of the best. */
    private Candidate bestOf(List<Candidate> candidates, Comparator<Candidate> order) {
        if (candidates.isEmpty()) {
            checkIsText();
        }
        return candidates.stream()
                .reduce((best, other) -> order.compare(other, best) > 0 ? other : best)
                .orElseThrow(() -> new OpenrecException(file.errorPrefix() + " has no row that can be read."));
    }

    /** When no layout fits, this is the likeliest cause. */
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

    /** The sample's readable rows. */
    private List<DelimitedRow> rows(String separator) {
        Iterator<TextLine> lines = file.sample().iterator();
        CsvRowParser reader = new CsvRowParser(() -> lines.hasNext() ? lines.next() : null, separator);
        return Stream.iterate(reader.next(), Objects::nonNull, row -> reader.next())
                .filter(row -> row.fault() == null)
                .toList();
    }

    /** The commonest; of two as common the greater, since rows get cut more often than they grow. */
    private static int usualWidth(List<DelimitedRow> rows) {
        Map<Integer, Long> counts =
                rows.stream().collect(Collectors.groupingBy(row -> row.values().size(), Collectors.counting()));
        return Collections.max(
                        counts.entrySet(),
                        Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .getKey();
    }
}
