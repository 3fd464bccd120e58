package dev.openrec.ingest.delimited;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.input.SourceRecordReader;
import dev.openrec.ingest.input.TextInputFile;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads delimited text with a header, and gives each row as an object of texts. An empty cell is null. */
public final class DelimitedRecordReader implements SourceRecordReader {
    private final DelimitedFileLayout layout;
    private final DataRowReader rows;
    private final List<String> names;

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

    /** From now on, reads {@code NULL} and {@code \N} as null, since database dumps write a null in those ways. */
    public void readDumpNulls() {
        nullCells = Set.of("", "NULL", "\\N");
    }

    public FieldNumberParser numberParser(RowImportOptions options) {
        return new ColumnNumberParser(layout, options);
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
                record.put(names.get(column), nullCells.contains(cells.get(column)) ? null : cells.get(column));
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
}
