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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * Splits lines into rows with the CSV library, skipping blank ones. A row that the library cannot finish, as after a
 * quote that is never closed, costs only its first line: the lines that it swallowed are read again.
 */
final class CsvRowParser {
    interface LineSource {
        @Nullable
        TextLine next();
    }

    private final LineSource source;
    private final CSVFormat format;
    private final Deque<TextLine> again = new ArrayDeque<>();
    private final List<TextLine> inRow = new ArrayList<>();
    private LineByLineReader feed = new LineByLineReader();
    private @Nullable Iterator<CSVRecord> records;

    CsvRowParser(LineSource source, String separator) {
        this.source = source;
        this.format = CSVFormat.RFC4180
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(true)
                .get();
    }

    /** Null at the end. */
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
        inRow.clear();
        feed.rowBytes = 0;
        try {
            if (records == null) {
                records = format.parse(feed).iterator();
            }
            if (!records.hasNext()) {
                return null;
            }
            List<String> cells = records.next().toList();
            return isSeveralRows(cells) ? giveUp(null) : new DelimitedRow(joined(), cells, null);
        } catch (IOException | UncheckedIOException e) {
            return giveUp(inRow.size() == 1 ? feed.fault : null);
        }
    }

    /**
     * Two stray quotes in an unquoted dump make one legal row of the lines between them. Text seldom holds tabs or "::", so
     * with those, lines that each have a whole row's separators give it away.
     */
    private boolean isSeveralRows(List<String> cells) {
        String separator = format.getDelimiterString();
        return inRow.size() > 1
                && cells.size() > 1
                && !separator.matches("[,;]")
                && inRow.stream()
                        .filter(line -> !line.isBlank())
                        .allMatch(line -> new String(line.bytes(), UTF_8).split(Pattern.quote(separator), -1).length
                                >= cells.size());
    }

    private DelimitedRow giveUp(@Nullable RejectionException fault) {
        for (int i = inRow.size() - 1; i > 0; i--) {
            again.addFirst(inRow.get(i));
        }
        feed = new LineByLineReader();
        records = null;
        return new DelimitedRow(
                inRow.get(0),
                List.of(),
                fault != null
                        ? fault
                        : new RejectionException(Reason.BAD_QUOTES, "a quoted cell is not closed where it should be"));
    }

    private TextLine joined() {
        if (inRow.size() == 1) {
            return inRow.get(0);
        }
        String text =
                inRow.stream().map(line -> new String(line.bytes(), UTF_8)).collect(Collectors.joining("\n"));
        return new TextLine(text.getBytes(UTF_8), inRow.get(0).number());
    }

    /** Hands the library one line at a time, and only when it asks, so that {@code inRow} holds exactly its row. */
    private final class LineByLineReader extends Reader {
        private String text = "";
        private int given;
        private long rowBytes;
        private @Nullable RejectionException fault;

        @Override
        public int read(char[] buffer, int offset, int length) throws IOException {
            if (given == text.length() && !takeLine()) {
                return -1;
            }
            int count = Math.min(length, text.length() - given);
            text.getChars(given, given + count, buffer, offset);
            given += count;
            return count;
        }

        private boolean takeLine() throws IOException {
            if (!inRow.isEmpty() && !again.isEmpty()) {
                // An open quote has led through these lines before, and failed. Trying again would take quadratic time.
                throw new IOException("unclosed quote");
            }
            TextLine line = again.isEmpty() ? source.next() : again.removeFirst();
            if (line == null) {
                return false;
            }
            inRow.add(line);
            rowBytes += line.bytes().length + 1;
            try {
                if (rowBytes - 1 > Message.MAX_BYTES) {
                    throw Message.tooLarge();
                }
                text = Strings.decode(line.bytes()) + "\n";
                given = 0;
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
