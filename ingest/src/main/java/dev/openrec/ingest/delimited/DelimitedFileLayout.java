package dev.openrec.ingest.delimited;

import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.input.PartitionColumns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The separator, header and column mapping of one delimited file.
 *
 * @param header null if the file has none
 * @param width the number of cells in a complete row
 * @param columns positions among the {@link #names}
 * @param sample the first rows below the header
 */
record DelimitedFileLayout(
        String separator,
        @Nullable DelimitedRow header,
        int width,
        Map<ImportableField, Integer> columns,
        List<DelimitedRow> sample,
        PartitionColumns partition) {
    interface RowCheck {
        void on(DelimitedRow row) throws RejectionException;
    }

    /** Returns a layout without a column mapping. */
    static DelimitedFileLayout withHeaderAt(
            int index, List<DelimitedRow> rows, String separator, PartitionColumns partition) {
        DelimitedRow header = rows.get(index);
        return new DelimitedFileLayout(
                separator,
                header,
                header.withoutTrailingBlanks().size(),
                Map.of(),
                rows.subList(index + 1, rows.size()),
                partition.without(header.values()));
    }

    DelimitedFileLayout withColumns(Map<ImportableField, Integer> mapped) {
        return new DelimitedFileLayout(separator, header, width, mapped, sample, partition);
    }

    DelimitedFileLayout withRows(@Nullable DelimitedRow newHeader, List<DelimitedRow> newSample) {
        return new DelimitedFileLayout(separator, newHeader, width, columns, newSample, partition);
    }

    /** Returns the names of a complete row's cells, and then of the partition columns. A name may be empty. */
    List<String> names() {
        List<String> own = header == null
                ? Collections.nCopies(width, "")
                : header.values().subList(0, width);
        return Stream.concat(own.stream(), partition.names().stream()).toList();
    }

    /** Returns the cells in the order of {@link #names}, followed by any further cells below an empty header. */
    List<String> cellsOf(DelimitedRow row) throws RejectionException {
        checkCellCount(row);
        if (partition.isEmpty()) {
            return row.values();
        }
        List<String> cells = new ArrayList<>(row.values());
        cells.addAll(width, partition.values().values());
        return cells;
    }

    /** Counts the sample rows that pass the check. */
    long countValidRows(RowCheck check) {
        long valid = 0;
        for (DelimitedRow row : sample) {
            try {
                check.on(row);
                valid++;
            } catch (RejectionException invalid) {
                // An invalid row is not counted, which lowers this layout's score.
            }
        }
        return valid;
    }

    private void checkCellCount(DelimitedRow row) throws RejectionException {
        if (row.fault() != null) {
            throw row.fault();
        }
        int count = row.values().size();
        if (count < width) {
            throw new RejectionException(
                    RejectionException.Reason.TOO_FEW_CELLS, "too few cells: " + count + " of " + width);
        }
        int allowed = header == null ? width : header.values().size();
        if (row.withoutTrailingBlanks().size() > allowed) {
            throw new RejectionException(
                    RejectionException.Reason.TOO_MANY_CELLS,
                    "too many cells: " + count + ", not " + allowed + "; quote a cell that holds the separator");
        }
    }

    /** Returns the sample's cells in one column, skipping rows that are too short. */
    Stream<String> sampleOf(int column) {
        if (column >= width) {
            return Stream.ofNullable(partition.values().get(names().get(column)));
        }
        return sample.stream()
                .filter(row -> column < row.values().size())
                .map(row -> row.values().get(column));
    }

    /** Without a column mapping, the first cell below the header decides. */
    boolean holdsTimes(int position) {
        if (columns.isEmpty()) {
            return sampleOf(position).limit(1).anyMatch(TimeCellParser::isSpelledTime);
        }
        return columns.entrySet().stream()
                .anyMatch(column ->
                        column.getValue() == position && column.getKey().field().shape() == MessageSchema.Shape.TIME);
    }

    String describe() {
        return describeSeparatorAndHeader() + "; " + ColumnMapping.describe(columns, names());
    }

    String describeSeparatorAndHeader() {
        return "separated by " + (separator.equals("\t") ? "tabs" : "'" + separator + "'")
                + (header == null
                        ? ", no header"
                        : ", header on line " + header.raw().number());
    }
}
