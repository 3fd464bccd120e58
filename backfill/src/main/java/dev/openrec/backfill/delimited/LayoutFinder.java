package dev.openrec.backfill.delimited;

import dev.openrec.backfill.input.InputFile;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.Text;
import dev.openrec.stores.files.Line;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a file's separator, header and columns from its first lines. */
record LayoutFinder(InputFile file, ColumnMapping mapping, RowOptions options) {
    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "::");
    private static final int HEADER_WITHIN_ROWS = 50;

    private record Candidate(Layout layout, List<String> problems) {}

    /** {@code validRows} counts the rows of a layout's sample that would import. */
    Layout find(ToLongFunction<Layout> validRows) {
        Candidate best = mapping.isByPosition() ? withoutHeader(validRows) : withHeader();
        if (best.problems().isEmpty()) {
            return best.layout();
        }
        Cells header = best.layout().header();
        String found = header == null
                ? "Its rows have " + best.layout().width() + " cells"
                : "Line " + header.raw().number() + " has "
                        + header.filled().stream().limit(30).map(Text::quote).collect(Collectors.joining(", "));
        throw new OpenrecException(
                "Nothing was imported: " + file + " has " + String.join(", ", best.problems()) + ".",
                List.of(found
                        + ". Map fields with --columns FIELD=HEADER,... or, without a header, FIELD=POSITION,..."));
    }

    /** The header is the row that fits best, so a title above it does no harm. */
    private Candidate withHeader() {
        List<Candidate> candidates = new ArrayList<>();
        for (String separator : separators()) {
            List<Cells> rows = rows(separator);
            for (int i = 0; i < Math.min(rows.size(), HEADER_WITHIN_ROWS); i++) {
                Cells header = rows.get(i);
                ColumnMapping.Match match = mapping.match(header.filled());
                int width = match.columns().values().stream()
                        .mapToInt(c -> c + 1)
                        .reduce(header.filled().size(), Math::max);
                candidates.add(new Candidate(
                        new Layout(separator, header, width, match.columns(), rows.subList(i + 1, rows.size())),
                        match.problems()));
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

    private Candidate withoutHeader(ToLongFunction<Layout> validRows) {
        List<Candidate> candidates = new ArrayList<>();
        for (String separator : separators()) {
            List<Cells> rows = rows(separator);
            if (!rows.isEmpty()) {
                int width = usualWidth(rows);
                ColumnMapping.Match match = mapping.match(Collections.nCopies(width, ""));
                candidates.add(
                        new Candidate(new Layout(separator, null, width, match.columns(), rows), match.problems()));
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
                .map(candidate -> Text.quote(candidate.layout().separator()))
                .toList();
        if (tied.size() > 1 && best.layout().width() > 1 && valid.applyAsLong(best) > 0) {
            throw new OpenrecException("Nothing was imported: " + file + " could be separated by "
                    + String.join(" or ", tied) + ". Say which with --separator.");
        }
        return best;
    }

    /** The first of the best. */
    private Candidate bestOf(List<Candidate> candidates, Comparator<Candidate> order) {
        return candidates.stream()
                .reduce((best, other) -> order.compare(other, best) > 0 ? other : best)
                .orElseThrow(
                        () -> new OpenrecException("Nothing was imported: " + file + " has no row that can be read."));
    }

    private List<String> separators() {
        return options.separator() == null ? SEPARATORS : List.of(options.separator());
    }

    /** The sample's readable rows. */
    private List<Cells> rows(String separator) {
        Iterator<Line> lines = file.sample().iterator();
        RowReader reader = new RowReader(() -> lines.hasNext() ? lines.next() : null, separator);
        return Stream.iterate(reader.next(), Objects::nonNull, row -> reader.next())
                .filter(row -> row.fault() == null)
                .toList();
    }

    /** The commonest; of two as common the greater, since rows get cut more often than they grow. */
    private static int usualWidth(List<Cells> rows) {
        Map<Integer, Long> counts =
                rows.stream().collect(Collectors.groupingBy(row -> row.values().size(), Collectors.counting()));
        return Collections.max(
                        counts.entrySet(),
                        Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .getKey();
    }
}
