package dev.openrec.ingest.delimited;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.Strings;
import dev.openrec.ingest.input.TextInputFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Detects a delimited file's separator, header and columns from its first lines. */
record DelimitedLayoutDetector(DelimitedSample sample, ColumnMapping mapping) {
    DelimitedLayoutDetector(TextInputFile file, ColumnMapping mapping, @Nullable String separator) {
        this(new DelimitedSample(file, separator), mapping);
    }

    private record Candidate(DelimitedFileLayout layout, List<String> problems) {}

    /** {@code validRows} scores a candidate layout by counting the sample rows that could be imported with it. */
    DelimitedFileLayout detect(ToLongFunction<DelimitedFileLayout> validRows) {
        Candidate best = mapping.isByPosition(sample.file().partition()) ? byPosition(validRows) : byName();
        if (best.problems().isEmpty()) {
            checkOnlyTitlesAbove(best.layout(), validRows);
            return best.layout();
        }
        sample.checkIsText();
        DelimitedRow header = best.layout().header();
        String found = header == null
                ? "Its rows have " + best.layout().width() + " cells"
                : "Line " + header.raw().number() + " has " + ColumnMapping.listed(header.withoutTrailingBlanks());
        throw new OpenrecException(
                sample.file().errorPrefix() + " has " + String.join(", ", best.problems()) + ".",
                List.of(found + ". Map fields with " + OptionNameInMessage.COLUMNS
                        + " FIELD=HEADER,... or, without a header, FIELD=POSITION,..."));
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
        List<DelimitedRow> above = sample.rows(layout.separator()).stream()
                .takeWhile(row -> row.raw().number() < header.raw().number())
                .toList();
        boolean rowsAbove = validRows.applyAsLong(layout.withRows(header, above)) > 1
                || IntStream.range(0, above.size())
                        .mapToObj(i -> withHeaderAt(i, above, layout.separator()))
                        .anyMatch(
                                earlier -> earlier.problems().isEmpty() && validRows.applyAsLong(earlier.layout()) > 0);
        if (rowsAbove) {
            throw new OpenrecException(sample.file().errorPrefix() + " has rows above the header on line "
                    + header.raw().number() + ". If files with different headers were joined, use them one by one.");
        }
    }

    private Candidate withHeaderAt(int index, List<DelimitedRow> rows, String separator) {
        return matched(DelimitedFileLayout.withHeaderAt(
                index, rows, separator, sample.file().partition()));
    }

    private Candidate matched(DelimitedFileLayout layout) {
        ColumnMapping.Match match = mapping.match(layout.names());
        return new Candidate(layout.withColumns(match.columns()), match.problems());
    }

    /** Takes the best-matching row as the header, so title lines above it are skipped. */
    private Candidate byName() {
        List<Candidate> candidates = new ArrayList<>();
        for (String separator : sample.separators()) {
            List<DelimitedRow> rows = sample.rows(separator);
            for (int i = 0; i < Math.min(rows.size(), DelimitedSample.HEADER_WITHIN_ROWS); i++) {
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
        for (String separator : sample.separators()) {
            List<DelimitedRow> rows = sample.rows(separator);
            if (!rows.isEmpty()) {
                int width = DelimitedSample.usualWidth(rows.stream().map(DelimitedRow::values));
                Candidate headless = matched(new DelimitedFileLayout(
                        separator, null, width, Map.of(), rows, sample.file().partition()));
                candidates.add(new Candidate(belowAnyHeader(headless.layout()), headless.problems()));
            }
        }
        ToLongFunction<Candidate> valid =
                candidate -> candidate.problems().isEmpty() ? validRows.applyAsLong(candidate.layout()) : -1;
        // Cells often hold pipes, so a pipe is tried only if no other separator gives valid rows whose ids are free of
        // them.
        if (candidates.stream()
                .anyMatch(other -> !isPipe(other) && valid.applyAsLong(other) > 0 && !hasPipesInIds(other.layout()))) {
            candidates.removeIf(DelimitedLayoutDetector::isPipe);
        }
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
            throw new OpenrecException(sample.file().errorPrefix() + " could be separated by "
                    + String.join(" or ", tied) + ". Say which with " + OptionNameInMessage.SEPARATOR + ".");
        }
        return best;
    }

    private static boolean isPipe(Candidate candidate) {
        return candidate.layout().separator().equals(DelimitedSample.PIPE);
    }

    private static boolean hasPipesInIds(DelimitedFileLayout layout) {
        return layout.columns().entrySet().stream()
                .anyMatch(column -> column.getKey().required()
                        && layout.sampleOf(column.getValue()).allMatch(id -> id.contains(DelimitedSample.PIPE)));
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
                .filter(column -> column.getValue() < layout.width())
                .anyMatch(column -> column.getKey().isNamed(first.values().get(column.getValue()))
                        || below.stream()
                                .allMatch(row -> row.values().size() <= column.getValue()
                                        || row.values().get(column.getValue()).matches("[0-9].*")));
        return header ? layout.withRows(first, below) : layout;
    }

    /** Returns the best candidate, or the first of several that are equally good. */
    private Candidate bestOf(List<Candidate> candidates, Comparator<Candidate> order) {
        if (candidates.isEmpty()) {
            sample.checkIsText();
        }
        return candidates.stream()
                .reduce((best, other) -> order.compare(other, best) > 0 ? other : best)
                .orElseThrow(sample::withoutRows);
    }
}
