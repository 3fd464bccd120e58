package dev.openrec.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.table.PassThroughParquetReader;
import dev.openrec.history.table.PassThroughRow;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.PartitionColumns;
import dev.openrec.ingest.input.SampledLines;
import dev.openrec.ingest.input.SourceRecordReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads every format but delimited text. Each record passes through one line of JSON, so all share the same limits. */
public final class JsonRecordReader implements SourceRecordReader {
    private final InputFile file;
    private final List<TextLine> sample;
    private final Supplier<@Nullable TextLine> lines;
    private final PartitionColumns partition;
    private @Nullable TextLine line;

    private JsonRecordReader(
            InputFile file, List<TextLine> sample, Supplier<@Nullable TextLine> lines, PartitionColumns partition) {
        this.file = file;
        this.sample = sample;
        this.lines = lines;
        this.partition = partition;
    }

    /** Returns a reader of the records as the file has them. */
    public static JsonRecordReader open(InputFile file) {
        SampledLines.Source records;
        try {
            records = switch (file.format()) {
                case JSON_DOCUMENTS -> new JsonDocumentSplitter(file.content());
                case AVRO -> new AvroContainerReader(file.content(), file.blockExpansion());
                case PARQUET -> parquetRows(file);
                case JSON_LINES, EMPTY, DELIMITED -> file.lines()::next;
            };
        } catch (IOException e) {
            throw file.unreadable(e);
        }
        SampledLines lines = new SampledLines(file, records);
        return new JsonRecordReader(file, lines.sample(), lines::next, PartitionColumns.NONE);
    }

    /** Returns a reader to use instead of this one, which adds the file's partition columns to each record. */
    public JsonRecordReader withPartitionColumns() {
        return new JsonRecordReader(file, sample, lines, file.partition());
    }

    /** Returns the first records without consuming them. Those that are not JSON objects are left out. */
    public List<ObjectNode> sample() {
        return sample.stream().flatMap(text -> parseIfValid(text).stream()).toList();
    }

    @Override
    public @Nullable TextLine next() {
        do {
            line = lines.get();
        } while (line != null && line.isBlank());
        TextLine own = line;
        return own == null || partition.isEmpty()
                ? own
                : parseIfValid(own).map(record -> lineOf(record, own.number())).orElse(own);
    }

    @Override
    public ObjectNode current() throws RejectionException {
        return partition.addTo(parse(requireNonNull(line)));
    }

    @Override
    public String describe() {
        return switch (file.format()) {
            case JSON_DOCUMENTS -> "JSON";
            case AVRO -> "Avro";
            case PARQUET -> "Parquet";
            case JSON_LINES, EMPTY, DELIMITED -> "JSON lines";
        };
    }

    static TextLine lineOf(ObjectNode record, long number) {
        byte[] bytes = record.toString().getBytes(UTF_8);
        return new TextLine(
                bytes.length > Message.MAX_BYTES ? Arrays.copyOf(bytes, Message.MAX_BYTES + 1) : bytes, number);
    }

    /** Parses the text that {@link #next} has given for a record. */
    public static ObjectNode parse(TextLine text) throws RejectionException {
        if (text.isTooLarge()) {
            throw Message.tooLarge();
        }
        String json = Strings.decode(text.bytes());
        try {
            return JsonTreeParser.parse(json);
        } catch (RejectionException malformed) {
            return JsonTreeParser.parse(withNullForNotFinite(json).orElseThrow(() -> malformed));
        }
    }

    /** Returns nothing unless the text is one object, which is well-formed apart from numbers such as NaN. */
    private static Optional<String> withNullForNotFinite(String json) {
        if (!json.stripLeading().startsWith("{")
                || !JsonDocumentSplitter.NOT_FINITE.matcher(json).find()) {
            return Optional.empty();
        }
        try {
            JsonDocumentSplitter values = new JsonDocumentSplitter(new ByteArrayInputStream(json.getBytes(UTF_8)));
            TextLine object = requireNonNull(values.next());
            return values.next() == null ? Optional.of(new String(object.bytes(), UTF_8)) : Optional.empty();
        } catch (IOException malformed) {
            return Optional.empty();
        }
    }

    private Optional<ObjectNode> parseIfValid(TextLine text) {
        try {
            return Optional.of(partition.addTo(parse(text)));
        } catch (RejectionException rejectedLater) {
            return Optional.empty();
        }
    }

    private static SampledLines.Source parquetRows(InputFile file) throws IOException {
        PassThroughParquetReader rows = file.openParquet();
        AtomicLong number = new AtomicLong();
        return () -> {
            PassThroughRow row = rows.next();
            return row == null ? null : lineOf(row.toJson(), number.incrementAndGet());
        };
    }
}
