package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.RejectionException.Reason;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A validated message, with or without an envelope: its original bytes and the mutation that it describes. */
public final class Message {
    public static final int MAX_BYTES = 1 << 20;

    /** How far in the future a new message may be dated, relative to its arrival. */
    public static final Duration MAX_AHEAD = Duration.ofDays(1);

    private static final Pattern PLAIN_INTEGER = Pattern.compile("[0-9]+");

    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(Digests::md5);

    private final byte[] line;
    private final byte @Nullable [] entityBytes;
    private final boolean bare;
    private final MessageEnvelope envelope;
    private final Mutation mutation;

    /** If {@code entityBytes} is null, {@link #entityBytes()} extracts them from the line on demand. */
    private Message(byte[] line, byte @Nullable [] entityBytes, boolean bare, MessageEnvelope envelope)
            throws RejectionException {
        checkSize(line);
        long digest = ByteBuffer.wrap(MD5.get().digest(line)).getLong();
        this.line = line;
        this.entityBytes = entityBytes;
        this.bare = bare;
        this.envelope = envelope;
        this.mutation = envelope.type() == EntityType.EVENT
                ? EventParser.parse(envelope, digest)
                : ProfileParser.parse(envelope, digest);
    }

    private Message(Message original, Mutation mutation) {
        this.line = original.line;
        this.entityBytes = original.entityBytes;
        this.bare = original.bare;
        this.envelope = original.envelope;
        this.mutation = mutation;
    }

    /** Reads a message from the topic or history table of {@code type}. */
    public static Message parse(byte[] line, EntityType type) throws RejectionException {
        Message message = parseAny(line, type);
        message.checkType(type);
        return message;
    }

    /** Parses a line that has already been validated, so that a rejection would be a bug. */
    public static Message parseValidated(byte[] line, EntityType type) {
        try {
            return parse(line, type);
        } catch (RejectionException e) {
            throw new IllegalStateException("A message that was already validated failed to parse", e);
        }
    }

    /** Reads a message whose envelope, if it has one, may name any type. */
    public static Message parseAny(byte[] line, EntityType typeIfBare) throws RejectionException {
        ObjectNode json = jsonIn(line);
        MessageEnvelope envelope = MessageEnvelope.of(json, typeIfBare);
        return MessageEnvelope.isBare(json) ? bare(line, envelope) : enveloped(line, envelope);
    }

    static ObjectNode jsonIn(byte[] line) throws RejectionException {
        checkSize(line);
        return JsonTreeParser.parse(Strings.decode(line));
    }

    /** {@code implied} must be the result of parsing {@code line}. */
    static Message bare(byte[] line, MessageEnvelope implied) throws RejectionException {
        return new Message(line, line, true, implied);
    }

    /** {@code envelope} must be the result of parsing {@code line}. */
    static Message enveloped(byte[] line, MessageEnvelope envelope) throws RejectionException {
        return new Message(line, null, false, envelope);
    }

    /** Validates an envelope that was built in memory. Its numbers must be {@linkplain JsonTreeParser#number(String) nodes as the parser makes them}. */
    public static Message of(MessageEnvelope envelope) throws RejectionException {
        return enclosing(envelope.data().toString().getBytes(UTF_8), envelope);
    }

    /** Wraps a bare message, which must be the source of the envelope's data, without parsing it again. */
    static Message enclosing(byte[] entity, MessageEnvelope envelope) throws RejectionException {
        JsonTreeParser.checkRoomForOneMoreLevel(envelope.data());
        boolean unpadded = entity[0] == '{' && entity[entity.length - 1] == '}';
        return new Message(envelope.around(entity), unpadded ? entity : null, false, envelope);
    }

    private static void checkSize(byte[] line) throws RejectionException {
        if (line.length > MAX_BYTES) {
            throw tooLarge();
        }
    }

    void checkType(EntityType type) throws RejectionException {
        if (envelope.type() != type) {
            throw new RejectionException(
                    Reason.BAD_ENVELOPE, "entityType is " + envelope.type() + " where " + type + " belongs");
        }
    }

    /**
     * Rejects a new message that is dated more than a day after its arrival, because it would win over every correctly
     * dated update until then. Messages that are already in history are not checked.
     */
    public void checkNotAheadOf(Instant arrival) throws RejectionException {
        checkNotAhead(MessageEnvelope.OCCURRED_AT, envelope.occurredAt(), arrival);
        checkNotAhead(MessageEnvelope.KAFKA_TIMESTAMP, envelope.position().timestampMillis(), arrival);
    }

    private static void checkNotAhead(String field, long millis, Instant arrival) throws RejectionException {
        if (millis > arrival.toEpochMilli() + MAX_AHEAD.toMillis()) {
            throw new RejectionException(
                    Reason.BAD_TIME,
                    field + " " + Instant.ofEpochMilli(millis) + " is over a day after the message arrived, at "
                            + arrival);
        }
    }

    public static RejectionException tooLarge() {
        return new RejectionException(Reason.TOO_LARGE, "larger than the limit of 1 MiB a record");
    }

    public Mutation mutation() {
        return mutation;
    }

    /** Returns the entity's JSON for Redis: an envelope's data in compact form, or a bare message unchanged. */
    public String entityJson() {
        return bare ? new String(line, UTF_8) : envelope.data().toString();
    }

    /** Returns the entity's original bytes, which HBase stores. */
    public byte[] entityBytes() {
        return entityBytes != null
                ? entityBytes
                : JsonTreeParser.sourceOf(MessageEnvelope.DATA, new String(line, UTF_8))
                        .getBytes(UTF_8);
    }

    /** The bytes that were parsed. */
    public byte[] line() {
        return line;
    }

    /** Returns a field of the entity as text, or null unless the field is a string, number or boolean. */
    public @Nullable String field(String name) {
        return new LenientJsonFields(envelope.data()).textIfScalar(name);
    }

    /** Like {@link #field}, but the name {@code ext.NAME} gives the member {@code NAME} of {@code extFields}. */
    public @Nullable String fieldOrExtMember(String name) {
        return name.startsWith(MessageSchema.EXT_PREFIX)
                ? new LenientJsonFields(envelope.data())
                        .within(MessageSchema.EXT_FIELDS)
                        .textIfScalar(name.substring(MessageSchema.EXT_PREFIX.length()))
                : field(name);
    }

    /** Returns a field of the entity as JSON, or null if it is missing or null. */
    public @Nullable String jsonField(String name) {
        return envelope.data().hasNonNull(name) ? envelope.data().get(name).toString() : null;
    }

    /** Returns the strings, numbers and booleans in a field as text, or null unless the field is an array. */
    public @Nullable List<String> listField(String name) {
        return envelope.data().get(name) instanceof ArrayNode array
                ? StreamSupport.stream(array.spliterator(), false)
                        .flatMap(element -> Stream.ofNullable(JsonTreeParser.scalar(element)))
                        .toList()
                : null;
    }

    /** Returns this message with further fields in its event. The message must be an event's. */
    public Message withCustom(CustomEventFields projected) {
        Event event = ((Mutation.OfEvent) mutation).event().withCustom(projected);
        return new Message(this, new Mutation.OfEvent(mutation.identity(), mutation.version(), event));
    }

    /** Returns the Kafka key that OpenRec's rec-server would use, or null for an event tombstone without a user. */
    public @Nullable String partitionKey() {
        return mutation instanceof Mutation.OfEvent of ? of.event().userId() : mutation.identity();
    }

    /** The entity's own time in epoch seconds, if it has one. */
    public OptionalLong businessTime() {
        Long seconds = EpochTime.seconds(envelope.businessTimeText());
        return seconds == null ? OptionalLong.empty() : OptionalLong.of(seconds);
    }

    /** The history partition that this message belongs in. */
    public LocalDate historyDay(Instant now) {
        String text = envelope.businessTimeText();
        Long seconds = text != null
                        && (DecimalText.isShortDigits(text)
                                || PLAIN_INTEGER.matcher(text).matches())
                ? EpochTime.seconds(text)
                : null;
        if (seconds != null) {
            return EpochTime.dayOf(seconds);
        }
        boolean dated = envelope.deleted() && envelope.occurredAt() > 0;
        return EpochTime.dayOf(dated ? envelope.occurredAt() / 1000 : now.getEpochSecond());
    }
}
