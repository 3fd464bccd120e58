package dev.openrec.ingest.delimited;

import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.ImportableField;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The separator, header and column mapping of one delimited file.
 *
 * @param header null if the file has none
 * @param width the number of cells in a complete row
 * @param sample the first rows below the header
 */
record DelimitedFileLayout(
        String separator,
        @Nullable DelimitedRow header,
        int width,
        Map<ImportableField, Integer> columns,
        List<DelimitedRow> sample) {
    interface RowCheck {
        void on(DelimitedRow row) throws RejectionException;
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

    void checkCellCount(DelimitedRow row) throws RejectionException {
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
        return sample.stream()
                .filter(row -> column < row.values().size())
                .map(row -> row.values().get(column));
    }

    boolean holdsTimes(int position) {
        return columns.entrySet().stream()
                .anyMatch(column ->
                        column.getValue() == position && column.getKey().field().shape() == MessageSchema.Shape.TIME);
    }

    String describe() {
        List<String> names = header == null ? List.of() : header.withoutTrailingBlanks();
        IntFunction<String> nameAt = i -> i < names.size() && !names.get(i).isEmpty() ? names.get(i) : "" + (i + 1);
        String used = columns.entrySet().stream()
                .map(column -> column.getKey().shortName() + "=" + nameAt.apply(column.getValue()))
                .collect(Collectors.joining(","));
        List<String> unused = IntStream.range(0, width)
                .filter(i -> !columns.containsValue(i))
                .mapToObj(nameAt)
                .toList();
        return describeSeparatorAndHeader() + "; columns " + used
                + (unused.isEmpty() ? "" : "; left out: " + String.join(", ", unused));
    }

    String describeSeparatorAndHeader() {
        return "separated by " + (separator.equals("\t") ? "tabs" : "'" + separator + "'")
                + (header == null
                        ? ", no header"
                        : ", header on line " + header.raw().number());
    }
}
