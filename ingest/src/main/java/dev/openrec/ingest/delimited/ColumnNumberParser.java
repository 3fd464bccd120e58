package dev.openrec.ingest.delimited;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.RejectionException;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** Reads the numbers of a delimited file. Each column has a parser of its own, which has learned from the column's first cells. */
final class ColumnNumberParser implements FieldNumberParser {

    private final DelimitedFileLayout layout;
    private final RowImportOptions options;
    private final Map<FieldPath, Optional<Column>> columns = new HashMap<>();

    private record Column(NumberCellParser parser, boolean holdsNumbers) {}

    ColumnNumberParser(DelimitedFileLayout layout, RowImportOptions options) {
        this.layout = layout;
        this.options = options;
    }

    @Override
    public String toPlainDecimal(FieldPath path, String text) throws RejectionException {
        Optional<Column> column = columns.computeIfAbsent(path, this::columnAt);
        return column.isEmpty() || StringUtils.isNumeric(text)
                ? text
                : column.get().parser().toPlainDecimal(text);
    }

    @Override
    public String resolveIfAmbiguous(FieldPath path, String text) throws RejectionException {
        Optional<Column> column = columns.computeIfAbsent(path, this::columnAt).filter(Column::holdsNumbers);
        return column.isEmpty() ? text : column.get().parser().resolveIfAmbiguous(text);
    }

    /** Returns empty for a path into the JSON that a cell holds. */
    private Optional<Column> columnAt(FieldPath path) {
        ObjectNode positions = JsonNodeFactory.instance.objectNode();
        layout.names().forEach(name -> positions.put(name, layout.names().indexOf(name)));
        JsonNode position = path.in(positions);
        if (!position.isInt()) {
            return Optional.empty();
        }
        List<String> sample = layout.sampleOf(position.intValue()).toList();
        NumberCellParser parser = NumberCellParser.forColumn(sample, options, layout.separator());
        return Optional.of(new Column(parser, NumberCellParser.areMostlyNumbers(sample, options)));
    }
}
