package dev.openrec.stores.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Decimals;
import dev.openrec.core.snapshot.SnapshotView;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;

/** CSV in which text stays text: a cell that a spreadsheet would run or rewrite gets a leading apostrophe. */
final class CsvTable implements Table {
    /** Also one that begins with an apostrophe, so that dropping a leading one always gives the original. */
    private static final Pattern FORMULA = Pattern.compile("['\\t\\r\\n]|\\s*[=+\\-@＝＋－＠]");

    private static final Pattern NUMBER_OR_DATE = Pattern.compile(
            "[ .$(]*+[0-9][0-9 .,:/%)\\-]*+(e[+-]?[0-9]+)?|true|false|([0-9]{1,2}[ /-]?)?"
                    + "(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(?:[ /-]?[0-9]{1,4}|(?<=.{4}))",
            Pattern.CASE_INSENSITIVE);

    /** From twelve digits on, spreadsheets show a number rounded, and save it so. */
    private static final Pattern UNCHANGED_AS_NUMBER = Pattern.compile("0|[1-9][0-9]{0,10}");

    private final List<TableColumn> columns;
    private final CSVPrinter csv;

    CsvTable(List<TableColumn> columns, OutputStream out) throws IOException {
        this.columns = columns;
        this.csv = CSVFormat.RFC4180.print(new BufferedWriter(new OutputStreamWriter(out, UTF_8)));
        csv.printRecord(columns.stream().map(TableColumn::name).toList());
    }

    @Override
    public void add(SnapshotView snapshot) throws IOException {
        for (TableColumn column : columns) {
            Object value = column.reader().from(snapshot);
            if (value instanceof String text) {
                csv.print(guarded(text));
            } else {
                csv.print(value instanceof Double number ? Decimals.plain(number) : value);
            }
        }
        csv.println();
    }

    @Override
    public void finish() throws IOException {
        csv.flush();
    }

    static String guarded(String text) {
        boolean changes = FORMULA.matcher(text).lookingAt()
                || (NUMBER_OR_DATE.matcher(text).matches()
                        && !UNCHANGED_AS_NUMBER.matcher(text).matches());
        return changes ? "'" + text : text;
    }
}
