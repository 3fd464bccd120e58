package dev.openrec.ingest.delimited;

import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.input.DebeziumRecordGuard;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.TextInputFile;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a delimited file and converts each row to a message. */
public final class DelimitedMessageReader implements ImportFileReader {
    private final DelimitedFileLayout layout;
    private final DataRowReader rows;
    private final RowToMessageConverter converter;
    private final Consumer<String> warnings;

    /** A partition column counts towards a generated id only if it fills a field, so a file has the same ids in any folder. */
    private record CsvRow(DelimitedFileLayout layout, DelimitedRow row, List<String> cells)
            implements RowToMessageConverter.Row {
        static CsvRow of(DelimitedFileLayout layout, DelimitedRow row) throws RejectionException {
            return new CsvRow(layout, row, layout.cellsOf(row));
        }

        @Override
        public String cell(ImportableField target, int column) {
            return cells.get(column);
        }

        @Override
        public List<String> hashedCells() {
            List<String> hashed = new ArrayList<>(row.withoutTrailingBlanks());
            for (int column = layout.width();
                    column < layout.width() + layout.partition().values().size();
                    column++) {
                if (layout.columns().containsValue(column)) {
                    hashed.add(cells.get(column));
                }
            }
            return hashed;
        }
    }

    public DelimitedMessageReader(TextInputFile file, RowConversion conversion) {
        layout = new DelimitedLayoutDetector(
                        file, conversion.mapping(), conversion.options().separator())
                .detect(candidate -> {
                    RowToMessageConverter trial = converterOf(candidate, conversion.withoutWarnings());
                    return candidate.countValidRows(row -> trial.convert(CsvRow.of(candidate, row)));
                });
        if (DebeziumRecordGuard.isFlattened(layout.names()::contains)) {
            throw DebeziumRecordGuard.refusal(file.errorPrefix());
        }
        rows = new DataRowReader(file, layout);
        converter = converterOf(layout, conversion);
        warnings = conversion.warnings();
    }

    @Override
    public @Nullable TextLine next() {
        return rows.next();
    }

    @Override
    public List<ValidRecord> validate() throws RejectionException {
        DelimitedRow row = rows.current();
        ValidRecord record = converter.convert(CsvRow.of(layout, row));
        if (row.values().stream().anyMatch(cell -> cell.indexOf('\n') >= 0)) {
            warnings.accept("a quoted cell spans several lines; if it should not, look for a stray quote");
        }
        return List.of(record);
    }

    @Override
    public @Nullable String userId() throws RejectionException {
        return converter.userIdIn(CsvRow.of(layout, rows.current()));
    }

    @Override
    public String describe() {
        return layout.describe();
    }

    @Override
    public @Nullable String header() {
        return rows.header();
    }

    private static RowToMessageConverter converterOf(DelimitedFileLayout layout, RowConversion conversion) {
        return new RowToMessageConverter(conversion, layout.columns(), layout::sampleOf, layout.separator());
    }
}
