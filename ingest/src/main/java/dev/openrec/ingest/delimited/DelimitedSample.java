package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OpenrecException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.TextInputFile;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The first lines of a delimited file, which can be split by each separator that the file may have.
 *
 * @param givenSeparator the user's separator, or null
 */
record DelimitedSample(TextInputFile file, @Nullable String givenSeparator) {
    static final String PIPE = "|";
    static final int HEADER_WITHIN_ROWS = 50;

    private static final List<String> SEPARATORS = List.of(",", ";", "\t", "::", PIPE);

    /** The first line by which a file tells Excel its separator. */
    private static final Pattern SEPARATOR_LINE = Pattern.compile("(?i)\"?sep=([^\"])\"?\\1* *");

    /** Returns the separators to try. */
    List<String> separators() {
        return Optional.ofNullable(givenSeparator)
                .or(() -> separatorDeclaredBy(file.sample().get(0)))
                .map(List::of)
                .orElse(SEPARATORS);
    }

    /** Splits the sample into rows, dropping those that cannot be parsed. */
    List<DelimitedRow> rows(String separator) {
        Iterator<TextLine> lines = file.sample().iterator();
        if (separatorDeclaredBy(file.sample().get(0)).isPresent()) {
            lines.next();
        }
        CsvCellSplitter reader = new CsvCellSplitter(() -> lines.hasNext() ? lines.next() : null, separator);
        return Stream.iterate(reader.next(), Objects::nonNull, row -> reader.next())
                .filter(row -> row.fault() == null)
                .toList();
    }

    /**
     * Finds the layout of a file with a header when no column's name is known. The header is the first row that is as wide
     * as most, and the separator is the one that gives the most rows of the header's width.
     */
    DelimitedFileLayout layoutByShape() {
        checkIsText();
        return separators().stream()
                .flatMap(separator -> belowFirstFullRow(separator).stream())
                .max(Comparator.<DelimitedFileLayout, Boolean>comparing(layout -> layout.width() > 1)
                        .thenComparingLong(layout -> layout.countValidRows(layout::cellsOf))
                        .thenComparingInt(DelimitedFileLayout::width))
                .orElseThrow(this::withoutRows);
    }

    /** Fails if the file is not UTF-8 text, which is the most likely reason that no layout fits. */
    void checkIsText() {
        byte[] first = file.sample().get(0).bytes();
        String text = new String(first, UTF_8);
        if (text.contains("\0") || !Arrays.equals(text.getBytes(UTF_8), first)) {
            throw new OpenrecException(file.errorPrefix() + " is not UTF-8 text. Save it as CSV in UTF-8.");
        }
    }

    OpenrecException withoutRows() {
        return new OpenrecException(file.errorPrefix() + " has no row that can be read.");
    }

    static Optional<String> separatorDeclaredBy(TextLine firstLine) {
        Matcher line = SEPARATOR_LINE.matcher(new String(firstLine.bytes(), UTF_8));
        return line.matches() ? Optional.of(line.group(1)) : Optional.empty();
    }

    /**
     * Returns the most common number of cells. A tie goes to the larger number, because truncated rows are more common
     * than long ones.
     */
    static int usualWidth(Stream<List<String>> rows) {
        Map<Integer, Long> counts = rows.collect(Collectors.groupingBy(List::size, Collectors.counting()));
        return Collections.max(
                        counts.entrySet(),
                        Map.Entry.<Integer, Long>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .getKey();
    }

    private Optional<DelimitedFileLayout> belowFirstFullRow(String separator) {
        List<DelimitedRow> rows = rows(separator);
        if (rows.isEmpty()) {
            return Optional.empty();
        }
        int width = usualWidth(rows.stream().map(DelimitedRow::withoutTrailingBlanks));
        return IntStream.range(0, Math.min(rows.size(), HEADER_WITHIN_ROWS))
                .filter(index -> rows.get(index).withoutTrailingBlanks().size() >= width)
                .mapToObj(index -> DelimitedFileLayout.withHeaderAt(index, rows, separator, file.partition()))
                .findFirst();
    }
}
