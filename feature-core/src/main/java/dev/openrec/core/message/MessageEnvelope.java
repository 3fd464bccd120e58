package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.message.RejectionException.Reason;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The change metadata that wraps a user, item or event in a message. A bare message, which has no envelope, is treated
 * as an insert whose {@code occurredAt} is 0.
 *
 * @param occurredAt converted to epoch milliseconds from the unit that the message uses
 */
public record MessageEnvelope(
        EntityType type, boolean deleted, long occurredAt, KafkaTimestampAndOffset position, ObjectNode data) {
    private static final String SCHEMA_VERSION = "schemaVersion";
    static final String OCCURRED_AT = "occurredAt";
    static final String DATA = "data";
    static final String KAFKA_TIMESTAMP = "kafkaTimestamp";
    private static final String KAFKA_OFFSET = "kafkaOffset";

    public static MessageEnvelope insert(EntityType type, long occurredAt, ObjectNode data) {
        return new MessageEnvelope(type, false, occurredAt, KafkaTimestampAndOffset.NONE, data);
    }

    public static MessageEnvelope delete(EntityType type, long occurredAt, ObjectNode data) {
        return new MessageEnvelope(type, true, occurredAt, KafkaTimestampAndOffset.NONE, data);
    }

    MessageEnvelope at(KafkaTimestampAndOffset newPosition) {
        return new MessageEnvelope(type, deleted, occurredAt, newPosition, data);
    }

    static boolean isBare(ObjectNode message) {
        return !message.has(SCHEMA_VERSION);
    }

    static MessageEnvelope of(ObjectNode message, EntityType typeIfBare) throws RejectionException {
        if (isBare(message)) {
            return insert(typeIfBare, 0, message);
        }
        LenientJsonFields fields = new LenientJsonFields(message);
        if (!Objects.equals(DecimalText.whole(fields.textIfScalar(SCHEMA_VERSION)), 1L)) {
            throw bad("schemaVersion must be 1");
        }
        EntityType type = EntityType.fromLabel(fields.textIfScalar("entityType"))
                .orElseThrow(() -> bad("entityType must be user, item or event"));
        boolean deleted = switch (String.valueOf(fields.textIfScalar("operation"))) {
            case "INSERT", "UPDATE" -> false;
            case "DELETE" -> true;
            default -> throw bad("operation must be INSERT, UPDATE or DELETE");
        };
        long occurredAt = message.has(OCCURRED_AT) ? millis(fields.textIfScalar(OCCURRED_AT)) : 0;
        if (!(message.get(DATA) instanceof ObjectNode data)) {
            throw bad("data must be an object");
        }
        KafkaTimestampAndOffset position = message.has(KAFKA_TIMESTAMP)
                ? new KafkaTimestampAndOffset(digitsOrZero(fields, KAFKA_TIMESTAMP), digitsOrZero(fields, KAFKA_OFFSET))
                : KafkaTimestampAndOffset.NONE;
        return new MessageEnvelope(type, deleted, occurredAt, position, data);
    }

    /** Serializes the whole message as one line. */
    public String toJson() {
        return head() + data + tail(position);
    }

    /** Serializes this envelope with the given bytes as its {@code data}. */
    byte[] around(byte[] entity) {
        return join(head(), entity, entity.length, tail(position));
    }

    /** Removes the Kafka position from a parsed message, and returns the message. */
    public static ObjectNode withoutPosition(ObjectNode message) {
        return message.remove(List.of(KAFKA_TIMESTAMP, KAFKA_OFFSET));
    }

    /** Appends the Kafka position fields to a valid serialized envelope. */
    static byte[] withPosition(byte[] envelope, KafkaTimestampAndOffset position) {
        int end = envelope.length - 1;
        while (envelope[end] != '}') {
            end--;
        }
        return join("", envelope, end, tail(position));
    }

    @Nullable
    String businessTimeText() {
        for (String field : MessageSchema.businessTimeFields(type)) {
            String text = JsonTreeParser.scalar(data.path(field));
            if (!Strings.isBlank(text)) {
                return text;
            }
        }
        return null;
    }

    MutationVersion version(long businessTime, long digest) {
        return new MutationVersion(occurredAt, deleted, position, businessTime, digest);
    }

    private String head() {
        return "{\"" + SCHEMA_VERSION + "\":1,\"entityType\":\"" + type + "\",\"operation\":\""
                + (deleted ? "DELETE" : "INSERT") + "\",\"" + OCCURRED_AT + "\":" + occurredAt + ",\"" + DATA + "\":";
    }

    private static String tail(KafkaTimestampAndOffset position) {
        return position.isNone()
                ? "}"
                : ",\"" + KAFKA_TIMESTAMP + "\":" + position.timestampMillis() + ",\"" + KAFKA_OFFSET + "\":"
                        + position.offset() + "}";
    }

    /** {@code head} and {@code tail} must be ASCII, because their lengths are used as byte counts. */
    private static byte[] join(String head, byte[] middle, int middleLength, String tail) {
        return ByteBuffer.allocate(head.length() + middleLength + tail.length())
                .put(head.getBytes(UTF_8))
                .put(middle, 0, middleLength)
                .put(tail.getBytes(UTF_8))
                .array();
    }

    private static long digitsOrZero(LenientJsonFields fields, String name) {
        String text = fields.textIfScalar(name);
        return DecimalText.isShortDigits(text) ? Long.parseLong(requireNonNull(text)) : 0;
    }

    private static long millis(@Nullable String text) throws RejectionException {
        BigDecimal number = DecimalText.parse(text);
        if (number == null
                || (!DecimalText.isShortDigits(text) && number.toBigInteger().bitLength() >= Long.SIZE)) {
            throw bad("occurredAt must be epoch milliseconds");
        }
        return EpochTime.occurredAtMillis(number);
    }

    private static RejectionException bad(String detail) {
        return new RejectionException(Reason.BAD_ENVELOPE, detail);
    }
}
