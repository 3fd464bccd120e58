package dev.openrec.ingest.records;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.delimited.ColumnMapping;
import dev.openrec.ingest.delimited.GeneratedEventId;
import dev.openrec.ingest.delimited.RowConversion;
import dev.openrec.ingest.delimited.RowToMessageConverter;
import dev.openrec.ingest.field.EntityBuilder;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.field.ImportableField;
import dev.openrec.ingest.field.TimeCellParser;
import dev.openrec.ingest.input.DebeziumRecordGuard;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.InputFile;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts nested records to messages, by the rules for the rows of a delimited file. */
public final class RecordMessageReader implements ImportFileReader {
    private static final Set<String> MAY_HOLD_JSON = Set.of("tags", "value", "content", MessageSchema.EXT_FIELDS);

    private final InputFile file;
    private final JsonRecordReader records;
    private final List<ObjectNode> sample;
    private final RowConversion conversion;
    private final ColumnMapping mapping;
    private final RecordColumns columns;
    private final Set<String> unusedPartitionColumns = new HashSet<>();
    private ColumnMapping.Match match;
    private RowToMessageConverter converter;

    public RecordMessageReader(InputFile file, JsonRecordReader records, RowConversion conversion) {
        this.file = file;
        this.records = records.withPartitionColumns();
        this.sample = this.records.sample();
        this.conversion = conversion;
        this.mapping = conversion.mapping();
        this.columns = new RecordColumns(mapping, file);
        for (ObjectNode record : sample) {
            DebeziumRecordGuard.check(record, file.errorPrefix());
            columns.addFrom(record);
        }
        match = matchColumns();
        converter = newConverter();
    }

    @Override
    public @Nullable TextLine next() {
        return records.next();
    }

    @Override
    public List<ValidRecord> validate() throws RejectionException {
        ObjectNode record = records.current();
        DebeziumRecordGuard.check(record, file.errorPrefix());
        for (String key : columns.addFrom(record)) {
            useLateKey(key);
        }
        return List.of(converter.convert(new RecordRow(record)));
    }

    @Override
    public @Nullable String userId() throws RejectionException {
        return converter.userIdIn(new RecordRow(records.current()));
    }

    @Override
    public String describe() {
        return records.describe() + "; " + ColumnMapping.describe(match.columns(), columns.names());
    }

    /** Returns the optional columns in the user's mapping that no record has had so far. */
    public List<String> absentColumns() {
        return match.absent();
    }

    private void useLateKey(String key) {
        if (!mapping.mayUse(key)) {
            conversion
                    .warnings()
                    .accept("a key first appears far down in a file, and is left out: " + Strings.quote(key));
            return;
        }
        Map<ImportableField, Integer> before = match.columns();
        match = matchColumns();
        if (!match.columns().entrySet().containsAll(before.entrySet())) {
            throw new OpenrecException(file.errorPrefix() + " has the key " + Strings.quote(key)
                    + " far down, for a field that another key has filled. Choose one with "
                    + OptionNameInMessage.COLUMNS + ".");
        }
        converter = newConverter();
    }

    private ColumnMapping.Match matchColumns() {
        ColumnMapping.Match found = mapping.matchSoFar(columns.names());
        if (!found.problems().isEmpty()) {
            boolean mayBeProfiles =
                    conversion.type() == EntityType.EVENT && columns.names().contains("id");
            throw columns.mismatch(
                    found, mayBeProfiles ? " For bare users or items, give " + OptionNameInMessage.ENTITY + "." : "");
        }
        return found;
    }

    private RowToMessageConverter newConverter() {
        unusedPartitionColumns.addAll(file.partition().names());
        match.columns()
                .values()
                .forEach(column -> unusedPartitionColumns.remove(columns.names().get(column)));
        return new RowToMessageConverter(
                conversion,
                match.columns(),
                column -> sample.stream()
                        .flatMap(record -> Stream.ofNullable(FieldPath.textOf(columns.valueOf(column, record)))),
                "");
    }

    private final class RecordRow implements RowToMessageConverter.Row {
        private final ObjectNode record;

        RecordRow(ObjectNode record) {
            this.record = record;
        }

        @Override
        public String cell(ImportableField target, int column) throws RejectionException {
            JsonNode value = columns.valueOf(column, record);
            if (value.isArray()
                    && target.name().equals("tags")
                    && target.field().shape() == MessageSchema.Shape.TEXT) {
                return EntityBuilder.joinedTags(value);
            }
            if (target.field().shape() == MessageSchema.Shape.TIME && value.isPojo()) {
                return TimeCellParser.textOfNumber(value);
            }
            boolean mayHoldJson =
                    target.place() == ImportableField.Place.EXT_MEMBER || MAY_HOLD_JSON.contains(target.name());
            return requireNonNullElse(mayHoldJson ? FieldPath.textOf(value) : RecordColumns.scalarText(value), "");
        }

        @Override
        public boolean isTypedNumber(int column) {
            return columns.valueOf(column, record).isPojo();
        }

        @Override
        public List<String> hashedCells() {
            return GeneratedEventId.cellsOf(
                    record.objectNode().<ObjectNode>setAll(record).remove(unusedPartitionColumns));
        }
    }
}
