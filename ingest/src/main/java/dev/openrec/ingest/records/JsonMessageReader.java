package dev.openrec.ingest.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.TextLine;
import dev.openrec.ingest.input.DebeziumRecordGuard;
import dev.openrec.ingest.input.ImportFileReader;
import dev.openrec.ingest.input.ImportFileReader.ValidRecord;
import dev.openrec.ingest.input.InputFile;
import dev.openrec.ingest.input.InputFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a file whose records are messages already. They go into history unchanged. */
public final class JsonMessageReader implements ImportFileReader {
    private final InputFile file;
    private final JsonRecordReader records;
    private final EntityType typeIfBare;
    private @Nullable TextLine line;

    public JsonMessageReader(InputFile file, JsonRecordReader records, EntityType typeIfBare) {
        this.file = file;
        this.records = records;
        this.typeIfBare = typeIfBare;
    }

    /** Whether the record has the envelope of a message, rather than only a key that many formats have. */
    public static boolean hasEnvelope(ObjectNode record) {
        return record.has("schemaVersion")
                && (record.has("entityType") || record.has("operation"))
                && record.has("data");
    }

    public static boolean isValid(ObjectNode record, EntityType typeIfBare) {
        try {
            Message.parseAny(record.toString().getBytes(UTF_8), typeIfBare);
            return true;
        } catch (RejectionException notAMessage) {
            return false;
        }
    }

    @Override
    public @Nullable TextLine next() {
        line = records.next();
        return line;
    }

    @Override
    public List<ValidRecord> validate() throws RejectionException {
        byte[] bytes = requireNonNull(line).bytes();
        Message message;
        try {
            message = Message.parseAny(bytes, typeIfBare);
        } catch (RejectionException e) {
            if (e.reason() == RejectionException.Reason.MISSING_FIELD
                    && typeIfBare == EntityType.EVENT
                    && records.current().has("id")) {
                throw new RejectionException(
                        e.reason(), e.detail() + "; for bare users or items, give " + OptionNameInMessage.ENTITY);
            }
            throw e;
        }
        if (DebeziumRecordGuard.isFlattened(key -> message.jsonField(key) != null)) {
            DebeziumRecordGuard.check(records.current(), file.errorPrefix());
        }
        return List.of(new ValidRecord(message, bytes, null));
    }

    @Override
    public boolean readsRows() {
        return false;
    }

    @Override
    public String describe() {
        return file.format() == InputFormat.JSON_LINES
                ? "JSON lines, which go in unchanged"
                : "messages in " + records.describe() + ", which go in one to a line";
    }
}
