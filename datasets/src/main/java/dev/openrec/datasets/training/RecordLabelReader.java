package dev.openrec.datasets.training;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.feature.ValueType;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.table.ParquetTableWriter;
import dev.openrec.history.table.PassThroughColumns;
import dev.openrec.history.table.TableColumn;
import dev.openrec.history.table.TableWriter;
import dev.openrec.ingest.delimited.ColumnMapping;
import dev.openrec.ingest.delimited.EventColumnFinder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.SourceRecordReader;
import dev.openrec.ingest.records.JsonRecordReader;
import dev.openrec.ingest.records.RecordColumns;
import dev.openrec.ingest.records.SourceRecordReaders;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads labels from JSON or Avro. Each top-level key is a column: of longs or doubles if that changes none of its values,
 * and otherwise of text. Any record may bring a new key, so all are first copied to a temporary file.
 */
final class RecordLabelReader implements LabelReader {
    private static final int MAX_COLUMNS = 10_000;

    /** From the narrowest to the widest. */
    private static final List<ValueType> TYPES = List.of(ValueType.INTEGER, ValueType.DOUBLE, ValueType.TEXT);

    private final Map<String, Set<ValueType>> possibleTypes = new LinkedHashMap<>();
    private final List<String> places = new ArrayList<>();
    private final RecordColumns columns;
    private final Map<String, Integer> positions;
    private final List<TableColumn> table;
    private final TempFolder scratch = TempFolder.create();
    private final DataInputStream copy;
    private String description = "";
    private long recordsLeft;
    private int fileNumber;
    private long recordNumber;
    private @Nullable ObjectNode record;

    RecordLabelReader(LabelFiles files, EventColumnFinder columnFinder) throws IOException {
        File file = new File(scratch.folder(), "labels");
        try {
            columns = new RecordColumns(columnFinder.mapping(), files.first());
            copyAll(files, file);
            ColumnMapping.Match match = columnFinder.mapping().match(columns.names());
            if (!match.problems().isEmpty()) {
                throw columns.mismatch(match, "");
            }
            positions = EventColumnFinder.byField(match.columns());
            copy = new DataInputStream(new BufferedInputStream(new FileInputStream(file)));
        } catch (IOException | RuntimeException e) {
            scratch.close();
            throw e;
        }
        table = possibleTypes.entrySet().stream()
                .map(key ->
                        new TableColumn(key.getKey(), key.getValue().iterator().next()))
                .toList();
    }

    @Override
    public List<String> columnNames() {
        return List.copyOf(possibleTypes.keySet());
    }

    @Override
    public Map<String, String> columnsByField() {
        return LabelReader.namesAt(positions, columns.names());
    }

    @Override
    public String describe() {
        return description;
    }

    @Override
    public boolean next() throws IOException, RejectionException {
        if (recordsLeft == 0) {
            return false;
        }
        recordsLeft--;
        fileNumber = copy.readInt();
        recordNumber = copy.readLong();
        TextLine line = new TextLine(copy.readNBytes(copy.readInt()), recordNumber);
        record = JsonRecordReader.parse(line);
        return true;
    }

    @Override
    public String rowLocation() {
        return places.get(fileNumber) + " " + recordNumber;
    }

    @Override
    public @Nullable String key(String field) throws RejectionException {
        return RecordColumns.scalarText(columns.valueOf(requireNonNull(positions.get(field)), requireNonNull(record)));
    }

    @Override
    public TableWriter newTable(OutputStream out) throws IOException {
        return new ParquetTableWriter(PassThroughColumns.NONE, table, out);
    }

    @Override
    public void copyTo(TableWriter writer) throws IOException {
        List<@Nullable Object> cells = new ArrayList<>();
        for (TableColumn column : table) {
            String text = FieldPath.textOf(requireNonNull(record).path(column.name()));
            cells.add(text == null ? null : valueOf(text, column.type()));
        }
        writer.add(cells);
    }

    @Override
    public void close() throws IOException {
        try (scratch) {
            copy.close();
        }
    }

    private void copyAll(LabelFiles files, File to) throws IOException {
        try (files;
                DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(to)))) {
            for (InputFile file = files.first(); file != null; file = files.next()) {
                SourceRecordReader records = SourceRecordReaders.open(file, null);
                description = description.isEmpty() ? file + ": " + records.describe() : description;
                for (TextLine line = records.next(); line != null; line = records.next()) {
                    addColumnsOf(records, file);
                    out.writeInt(places.size());
                    out.writeLong(line.number());
                    out.writeInt(line.bytes().length);
                    out.write(line.bytes());
                    recordsLeft++;
                }
                places.add(file + " " + file.format().unit());
            }
        }
    }

    private void addColumnsOf(SourceRecordReader records, InputFile file) {
        ObjectNode label;
        try {
            label = records.current();
        } catch (RejectionException reportedWhenReadAgain) {
            return;
        }
        columns.addFrom(label);
        label.properties()
                .forEach(member -> possibleTypes
                        .computeIfAbsent(member.getKey(), key -> new LinkedHashSet<>(TYPES))
                        .removeIf(type -> !fits(member.getValue(), type)));
        if (possibleTypes.size() > MAX_COLUMNS) {
            throw new OpenrecException(file.errorPrefix() + " has over 10,000 different keys.");
        }
    }

    private static boolean fits(JsonNode value, ValueType type) {
        if (value.isNull() || type == ValueType.TEXT) {
            return true;
        }
        String text = value.isPojo() ? JsonTreeParser.scalar(value) : null;
        try {
            return text != null && new BigDecimal(valueOf(text, type).toString()).compareTo(new BigDecimal(text)) == 0;
        } catch (NumberFormatException outOfRange) {
            return false;
        }
    }

    private static Object valueOf(String text, ValueType type) {
        return switch (type) {
            case INTEGER -> Long.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            default -> text;
        };
    }
}
