package dev.openrec.ingest.avro;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.DecimalText;
import dev.openrec.core.message.JsonTreeParser;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.core.message.RejectionException.Reason;
import dev.openrec.core.message.Strings;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/**
 * Decodes Avro's binary encoding into the tree that {@link JsonTreeParser} would make of the same record. Timestamps and dates become ISO-8601 text, decimals become numbers, and other bytes become Base64. This class is thread-safe.
 *
 * <p>Avro's own reader allocates whatever length the data claims. This one stops once a record has passed the limits of a message.
 */
public record AvroJsonDecoder(Schema schema) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final int MAX_DECIMAL_DIGITS = 1000;

    /** Debezium's type for a decimal column without a fixed scale. It has the fields {@code scale} and {@code value}. */
    public static final String VARIABLE_SCALE_DECIMAL = "io.debezium.data.VariableScaleDecimal";

    /** Debezium's type for a date, which counts the days since 1970. */
    public static final String DEBEZIUM_DATE = "io.debezium.time.Date";

    /** Returns a parser that accepts invalid names and defaults, because other programs write data with such schemas. */
    public static Schema.Parser newSchemaParser() {
        return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    }

    /** Reads the next record. After a failure, the position of the decoder is undefined. */
    public ObjectNode read(BinaryDecoder in) throws IOException, RejectionException {
        if (new BoundedReader(in).value(schema, 1) instanceof ObjectNode record) {
            return record;
        }
        throw new RejectionException(Reason.WRONG_SHAPE, "the Avro value is not a record");
    }

    /** Decodes one value of any type, which must take all the bytes from {@code start} on. */
    public JsonNode decode(byte[] bytes, int start) throws RejectionException {
        BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, start, bytes.length - start, null);
        try {
            JsonNode value = new BoundedReader(in).value(schema, 1);
            if (!in.isEnd()) {
                throw mismatch("bytes follow its end");
            }
            return value;
        } catch (IOException e) {
            throw mismatch(e instanceof EOFException ? "it ends too early" : "it holds an invalid number");
        }
    }

    /** Converts the two's complement of a decimal's unscaled value, as Avro and Kafka Connect store it. */
    public static JsonNode decimal(byte[] unscaled, int scale) throws RejectionException {
        if (unscaled.length == 0
                || unscaled.length > MAX_DECIMAL_DIGITS / 2
                || scale > MAX_DECIMAL_DIGITS
                || scale < -MAX_DECIMAL_DIGITS) {
            throw new RejectionException(
                    Reason.WRONG_SHAPE, "a decimal is empty, or has about " + MAX_DECIMAL_DIGITS + " digits or more");
        }
        return JsonTreeParser.number(DecimalText.plain(new BigDecimal(new BigInteger(unscaled), scale)));
    }

    private static RejectionException mismatch(String why) {
        return new RejectionException(Reason.NOT_AVRO, "the record does not fit its Avro schema: " + why);
    }

    /** Reads one record, and keeps count of its size. */
    private static final class BoundedReader {
        private final BinaryDecoder in;

        /** Each value counts as a few bytes, because a null or an empty record takes none in Avro but does take memory. */
        private long bytesLeft = Message.MAX_BYTES;

        BoundedReader(BinaryDecoder in) {
            this.in = in;
        }

        JsonNode value(Schema schema, int depth) throws IOException, RejectionException {
            take(2);
            return switch (schema.getType()) {
                case RECORD ->
                    schema.getFullName().equals(VARIABLE_SCALE_DECIMAL)
                            ? variableScaleDecimal()
                            : record(schema, depth);
                case ARRAY -> {
                    ArrayNode array = NODES.arrayNode();
                    forEachElement(depth, () -> array.add(value(schema.getElementType(), depth + 1)));
                    yield array;
                }
                case MAP -> {
                    ObjectNode map = NODES.objectNode();
                    forEachElement(depth, () -> map.set(string(), value(schema.getValueType(), depth + 1)));
                    yield map;
                }
                case UNION -> value(choice(schema.getTypes()), depth);
                case ENUM -> NODES.textNode(choice(schema.getEnumSymbols()));
                case STRING -> NODES.textNode(string());
                case BYTES -> binary(schema, bytes(in.readLong()));
                case FIXED -> binary(schema, bytes(schema.getFixedSize()));
                case INT, LONG -> whole(schema, in.readLong());
                case FLOAT -> JsonTreeParser.number(in.readFloat());
                case DOUBLE -> JsonTreeParser.number(in.readDouble());
                case BOOLEAN -> NODES.booleanNode(in.readBoolean());
                case NULL -> NODES.nullNode();
            };
        }

        private ObjectNode record(Schema schema, int depth) throws IOException, RejectionException {
            checkDepth(depth);
            ObjectNode record = NODES.objectNode();
            for (Schema.Field field : schema.getFields()) {
                take(field.name().length());
                record.set(field.name(), value(field.schema(), depth + 1));
            }
            return record;
        }

        private JsonNode variableScaleDecimal() throws IOException, RejectionException {
            int scale = in.readInt();
            return decimal(bytes(in.readLong()), scale);
        }

        private interface ElementReader {
            void read() throws IOException, RejectionException;
        }

        /** Reads the blocks of an array or map. A block with a negative count also gives its size in bytes. */
        private void forEachElement(int depth, ElementReader element) throws IOException, RejectionException {
            checkDepth(depth);
            for (long count = in.readLong(); count != 0; count = in.readLong()) {
                if (count < 0) {
                    in.readLong();
                }
                for (long left = Math.abs(count); left != 0; left--) {
                    element.read();
                }
            }
        }

        private <T> T choice(List<T> choices) throws IOException, RejectionException {
            long index = in.readLong();
            if (index < 0 || index >= choices.size()) {
                throw mismatch("a union or enum has no choice number " + index);
            }
            return choices.get((int) index);
        }

        private String string() throws IOException, RejectionException {
            return Strings.decode(bytes(in.readLong()));
        }

        private byte[] bytes(long length) throws IOException, RejectionException {
            if (length < 0) {
                throw mismatch("it holds a negative length");
            }
            take(length);
            byte[] bytes = new byte[(int) length];
            in.readFixed(bytes);
            return bytes;
        }

        private void take(long bytes) throws RejectionException {
            if (bytes > bytesLeft) {
                throw Message.tooLarge();
            }
            bytesLeft -= bytes;
        }

        private static void checkDepth(int depth) throws RejectionException {
            if (depth > JsonTreeParser.MAX_DEPTH) {
                throw JsonTreeParser.tooDeep();
            }
        }

        private static JsonNode binary(Schema schema, byte[] bytes) throws RejectionException {
            if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
                return decimal(bytes, decimal.getScale());
            }
            if (schema.getLogicalType() instanceof LogicalTypes.Uuid && bytes.length == 2 * Long.BYTES) {
                ByteBuffer halves = ByteBuffer.wrap(bytes);
                return NODES.textNode(new UUID(halves.getLong(), halves.getLong()).toString());
            }
            return NODES.textNode(Base64.getEncoder().encodeToString(bytes));
        }

        private static JsonNode whole(Schema schema, long number) {
            LogicalType type = schema.getLogicalType();
            Object time =
                    switch (type == null ? requireNonNullElse(schema.getProp("connect.name"), "") : type.getName()) {
                        case "date", DEBEZIUM_DATE ->
                            ChronoField.EPOCH_DAY.range().isValidValue(number) ? LocalDate.ofEpochDay(number) : null;
                        case "timestamp-millis", "local-timestamp-millis" -> Instant.ofEpochMilli(number);
                        case "timestamp-micros", "local-timestamp-micros" ->
                            Instant.EPOCH.plus(number, ChronoUnit.MICROS);
                        case "timestamp-nanos", "local-timestamp-nanos" -> Instant.EPOCH.plusNanos(number);
                        default -> null;
                    };
            return time == null ? JsonTreeParser.number(Long.toString(number)) : NODES.textNode(time.toString());
        }
    }
}
