package dev.openrec.ingest.importing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.MessageSchema;
import dev.openrec.ingest.delimited.ColumnMapping;
import dev.openrec.ingest.delimited.DelimitedMessageReader;
import dev.openrec.ingest.delimited.DelimitedRecordReader;
import dev.openrec.ingest.delimited.RowConversion;
import dev.openrec.ingest.field.FieldNumberParser;
import dev.openrec.ingest.field.FieldPath;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.InputFormat;
import dev.openrec.ingest.input.SourceRecordReader;
import dev.openrec.ingest.mapping.ImportMapper;
import dev.openrec.ingest.records.JsonMessageReader;
import dev.openrec.ingest.records.JsonRecordReader;
import dev.openrec.ingest.records.RecordMessageReader;
import dev.openrec.ingest.records.SourceRecordReaders;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses the reader for each input file of one import. */
final class ImportReaderFactory {
    private final RowConversion conversion;
    private final @Nullable ImportMapper mapper;
    private final ProgressListener progress;
    private @Nullable RecordMessageReader lastOfRecords;

    /** The user's optional columns that all the files of nested records before the last one lacked. */
    private final Set<String> absentColumns = new LinkedHashSet<>();

    ImportReaderFactory(RowConversion conversion, @Nullable ImportMapper mapper, ProgressListener progress) {
        this.mapper = mapper;
        this.conversion = conversion;
        this.progress = progress;
    }

    /** The file must not be empty, and the previous file must have been read. */
    ImportFileReader readerFor(InputFile file) {
        if (mapper != null) {
            SourceRecordReader source =
                    SourceRecordReaders.open(file, conversion.options().separator());
            FieldNumberParser numbers = FieldNumberParser.PLAIN;
            if (source instanceof DelimitedRecordReader rows) {
                rows.readDumpNulls();
                numbers = rows.numberParser(conversion.options());
            }
            return mapper.readerFor(
                    file + " " + file.format().unit(), source, numbers, conversion.now(), conversion.warnings());
        }
        if (file.format() == InputFormat.DELIMITED) {
            return new DelimitedMessageReader(file.lines(), conversion);
        }
        JsonRecordReader records = JsonRecordReader.open(file);
        if (!holdsMessages(file, records.sample())) {
            RecordMessageReader reader = new RecordMessageReader(file, records, conversion);
            if (lastOfRecords == null) {
                absentColumns.addAll(reader.absentColumns());
            } else {
                absentColumns.retainAll(lastOfRecords.absentColumns());
            }
            lastOfRecords = reader;
            return reader;
        }
        if (conversion.options().changesRecords() && !records.sample().isEmpty()) {
            progress.note(
                    file + " holds messages, so " + OptionNameInMessage.COLUMNS + ", " + OptionNameInMessage.TYPE + ", "
                            + OptionNameInMessage.TYPES + ", " + OptionNameInMessage.SCENE + " and "
                            + OptionNameInMessage.REVISION
                            + " do not apply to it.");
        }
        return new JsonMessageReader(file, records, conversion.type());
    }

    /** Fails if the user named a key that no record had. Any record may be the first with a key, so this comes last. */
    void checkColumnsWereFound() {
        if (lastOfRecords != null) {
            absentColumns.retainAll(lastOfRecords.absentColumns());
        }
        if (!absentColumns.isEmpty()) {
            throw new OpenrecException(
                    ImportJob.NOTHING_IMPORTED + ": no record has " + ColumnMapping.listed(List.copyOf(absentColumns))
                            + ", which " + OptionNameInMessage.COLUMNS + " names.");
        }
    }

    /** JSON without envelopes counts as bare messages, unless the user's columns or the file's folders add to it. */
    private boolean holdsMessages(InputFile file, List<ObjectNode> sample) {
        if (sample.isEmpty() || sample.stream().anyMatch(JsonMessageReader::hasEnvelope)) {
            return true;
        }
        return !file.format().hasSchema()
                && sample.stream().anyMatch(record -> JsonMessageReader.isValid(record, conversion.type()))
                && !columnsReferTo(sample)
                && file.partition().names().stream()
                        .noneMatch(name -> conversion.mapping().mayUse(name));
    }

    /** The columns may be meant for a delimited file of the same import, which can share names such as userId with messages. */
    private boolean columnsReferTo(List<ObjectNode> sample) {
        List<String> columns = conversion.options().columns().values().stream()
                .filter(column -> !column.isBlank())
                .toList();
        List<String> found = columns.stream()
                .filter(column -> sample.stream()
                        .anyMatch(record -> !FieldPath.parse(column).in(record).isMissingNode()))
                .toList();
        List<String> fields = MessageSchema.of(conversion.type()).stream()
                .map(MessageSchema.Field::name)
                .toList();
        return !found.isEmpty() && (found.size() == columns.size() || !fields.containsAll(found));
    }
}
