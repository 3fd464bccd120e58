package dev.openrec.ingest.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Splits lines into rows with Commons CSV, skipping blank rows. If a row cannot be parsed, as after an unclosed quote,
 * only its first line is rejected, and the following lines are parsed again.
 */
final class CsvCellSplitter {

    private final Supplier<@Nullable TextLine> source;
    private final CSVFormat format;
    private final Deque<TextLine> linesToRetry = new ArrayDeque<>();
    private final List<TextLine> rowLines = new ArrayList<>();
    private LineByLineReader lineFeeder = new LineByLineReader();
    private @Nullable Iterator<CSVRecord> records;

    CsvCellSplitter(Supplier<@Nullable TextLine> source, String separator) {
        this.source = source;
        this.format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .get();
    }

    /** Returns null at the end of the input. */
    @Nullable
    DelimitedRow next() {
        DelimitedRow row;
        do {
            row = nextOrBlank();
        } while (row != null
                && row.fault() == null
                && row.withoutTrailingBlanks().isEmpty());
        return row;
    }

    private @Nullable DelimitedRow nextOrBlank() {
        rowLines.clear();
        lineFeeder.rowBytes = 0;
        try {
            if (records == null) {
                records = format.parse(lineFeeder).iterator();
            }
            if (!records.hasNext()) {
                return null;
            }
            List<String> cells = records.next().toList();
            return isSeveralRows(cells) ? rejectFirstLine(null) : new DelimitedRow(joined(), cells, null);
        } catch (IOException | UncheckedIOException e) {
            return rejectFirstLine(rowLines.size() == 1 ? lineFeeder.fault : null);
        }
    }

    /**
     * Detects separate rows that two stray quotes have joined into one valid row. Tabs and "::" are rare inside text,
     * so with those separators the sign is that every line has enough cells to be a row of its own.
     */
    private boolean isSeveralRows(List<String> cells) {
        String separator = format.getDelimiterString();
        return rowLines.size() > 1
                && cells.size() > 1
                && !separator.matches("[,;]")
                && rowLines.stream()
                        .filter(line -> !line.isBlank())
                        .allMatch(line -> new String(line.bytes(), UTF_8).split(Pattern.quote(separator), -1).length
                                >= cells.size());
    }

    private DelimitedRow rejectFirstLine(@Nullable RejectionException fault) {
        for (int i = rowLines.size() - 1; i > 0; i--) {
            linesToRetry.addFirst(rowLines.get(i));
        }
        lineFeeder = new LineByLineReader();
        records = null;
        return new DelimitedRow(
                rowLines.get(0),
                List.of(),
                fault != null
                        ? fault
                        : new RejectionException(Reason.BAD_QUOTES, "a quoted cell is not closed where it should be"));
    }

    private TextLine joined() {
        if (rowLines.size() == 1) {
            return rowLines.get(0);
        }
        String text =
                rowLines.stream().map(line -> new String(line.bytes(), UTF_8)).collect(Collectors.joining("\n"));
        return new TextLine(text.getBytes(UTF_8), rowLines.get(0).number());
    }

    /** Feeds the CSV parser one line at a time, so that {@code rowLines} holds exactly the current row's lines. */
    private final class LineByLineReader extends Reader {
        private String text = "";
        private int position;
        private long rowBytes;
        private @Nullable RejectionException fault;

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (position == text.length() && !takeLine()) {
                return -1;
            }
            int count = Math.min(length, text.length() - position);
            text.getChars(position, position + count, buffer, offset);
            position += count;
            return count;
        }

        private boolean takeLine() throws IOException {
            if (!rowLines.isEmpty() && !linesToRetry.isEmpty()) {
                // These lines already failed once inside an open quote. Scanning them again would take quadratic time.
                throw new IOException("unclosed quote");
            }
            TextLine line = linesToRetry.isEmpty() ? source.get() : linesToRetry.removeFirst();
            if (line == null) {
                return false;
            }
            rowLines.add(line);
            rowBytes += line.bytes().length + 1;
            try {
                if (rowBytes - 1 > Message.MAX_BYTES) {
                    throw Message.tooLarge();
                }
                text = Strings.decode(line.bytes()) + "\n";
                position = 0;
                return true;
            } catch (RejectionException e) {
                fault = e;
                throw new IOException(e);
            }
        }

        @Override
        public void close() {}
    }
}
