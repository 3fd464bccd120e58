package dev.openrec.ingest.delimited;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.SourceRecordReader;
import dev.openrec.ingest.input.TextInputFile;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads delimited text with a header, and gives each row as an object of texts. An empty cell is null. */
public final class DelimitedRecordReader implements SourceRecordReader {
    private final DelimitedFileLayout layout;
    private final DataRowReader rows;
    private final List<String> names;
    private final Map<Integer, NumberCellParser> numberColumns = new HashMap<>();
    private Set<String> nullCells = Set.of("");

    /** A null separator is detected. */
    public DelimitedRecordReader(TextInputFile file, @Nullable String separator) {
        layout = new DelimitedSample(file, separator).layoutByShape();
        rows = new DataRowReader(file, layout);
        names = layout.names();
        for (String name : names) {
            if (!name.isEmpty() && Collections.frequency(names, name) > 1) {
                throw new OpenrecException(file.errorPrefix() + " has more than one column " + Strings.quote(name)
                        + " (" + layout.describeSeparatorAndHeader() + ").");
            }
        }
    }

    /** Makes the cells fit for SQL. The nulls of database dumps become null, and in the chosen columns a number with a decimal comma or a thousands separator becomes a plain decimal. */
    public void normalize(Predicate<String> columns, RowImportOptions options) {
        nullCells = Set.of("", "NULL", "\\N");
        for (int column = 0; column < names.size(); column++) {
            NumberCellParser parser = columns.test(names.get(column))
                    ? NumberCellParser.forColumn(layout.sampleOf(column).toList(), options, layout.separator())
                    : null;
            if (parser != null) {
                numberColumns.put(column, parser);
            }
        }
    }

    @Override
    public @Nullable TextLine next() {
        return rows.next();
    }

    @Override
    public ObjectNode current() throws RejectionException {
        List<String> cells = layout.cellsOf(rows.current());
        ObjectNode record = JsonNodeFactory.instance.objectNode();
        for (int column = 0; column < Math.min(cells.size(), names.size()); column++) {
            if (!names.get(column).isEmpty()) {
                record.put(names.get(column), valueOf(column, cells.get(column)));
            }
        }
        return record;
    }

    @Override
    public String describe() {
        return layout.describeSeparatorAndHeader();
    }

    @Override
    public @Nullable String header() {
        return rows.header();
    }

    private @Nullable String valueOf(int column, String cell) throws RejectionException {
        NumberCellParser numbers = numberColumns.get(column);
        try {
            return nullCells.contains(cell)
                    ? null
                    : numbers != null && StringUtils.containsAny(cell, ",.") ? numbers.toPlainDecimal(cell) : cell;
        } catch (RejectionException e) {
            throw e.inField(names.get(column));
        }
    }
}
