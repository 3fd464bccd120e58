package dev.openrec.datasets.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.DecimalText;
import dev.openrec.core.snapshot.FeatureValueJson;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.history.table.TableWriter;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table as CSV. A text cell that a spreadsheet would run as a formula, or convert to a number or a date, gets
 * a leading apostrophe. A list or a map is written as JSON.
 */
public final class CsvTableWriter implements TableWriter {
    private static final Pattern FORMULA_START = Pattern.compile("\\s*[=+\\-@＝＋－＠]");

    /** A leading apostrophe is escaped too, so that removing one apostrophe always restores the original text. */
    private static final Pattern UNSAFE_START = Pattern.compile("['\\t\\r\\n]|" + FORMULA_START.pattern());

    private static final Pattern NUMBER_OR_DATE = Pattern.compile(
            "[ .$(]*+[0-9][0-9 .,:/%)\\-]*+(e[+-]?[0-9]+)?|true|false|([0-9]{1,2}[ /-]?)?"
                    + "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:[ /-]?[0-9]{1,4}|(?<=.{4}))",
            Pattern.CASE_INSENSITIVE);

    /**
     * Spreadsheets keep these whole numbers intact. They round a number of twelve or more digits, and save it rounded.
     */
    private static final Pattern UNCHANGED_AS_NUMBER = Pattern.compile("0|[1-9][0-9]{0,10}");

    private final int passThroughColumns;
    private final CSVPrinter csv;
    private long escapedPassThroughCells;

    /** The first {@code passThroughColumns} columns are the user's. In those, only formulas are escaped. */
    public CsvTableWriter(int passThroughColumns, OutputStream out) throws IOException {
        this.passThroughColumns = passThroughColumns;
        this.csv = CSVFormat.RFC4180.print(new BufferedWriter(new OutputStreamWriter(out, UTF_8)));
    }

    public CsvTableWriter withHeader(List<String> names) throws IOException {
        csv.printRecord(names.stream().map(this::escapeFormula).toList());
        return this;
    }

    /** Returns how many cells in the user's own columns were given an apostrophe. */
    public long escapedPassThroughCells() {
        return escapedPassThroughCells;
    }

    @Override
    public void add(PassThroughRow passThrough, List<? extends @Nullable Object> cells) throws IOException {
        for (int column = 0; column < passThroughColumns; column++) {
            String text = passThrough.text(column);
            csv.print(text == null ? null : escapeFormula(text));
        }
        for (Object value : cells) {
            if (value instanceof String text) {
                csv.print(escapeText(text));
            } else if (value instanceof List<?> || value instanceof Map<?, ?>) {
                csv.print(FeatureValueJson.of(value));
            } else {
                csv.print(value instanceof Double number ? DecimalText.plain(number) : value);
            }
        }
        csv.println();
    }

    @Override
    public void finish() throws IOException {
        csv.flush();
    }

    static String escapeText(String text) {
        boolean needsEscape = UNSAFE_START.matcher(text).lookingAt()
                || (NUMBER_OR_DATE.matcher(text).matches()
                        && !UNCHANGED_AS_NUMBER.matcher(text).matches());
        return needsEscape ? "'" + text : text;
    }

    private String escapeFormula(String text) {
        if (!FORMULA_START.matcher(text).lookingAt()
                || text.matches("[+-](Infinity|inf)?")
                || DecimalText.parse(text.replace(',', '.')) != null) {
            return text;
        }
        escapedPassThroughCells++;
        return "'" + text;
    }
}
