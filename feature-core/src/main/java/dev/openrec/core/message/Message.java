package dev.openrec.core.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.openrec.core.Digests;
import dev.openrec.core.message.Rejection.Reason;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.LocalDate;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A valid message, enveloped or bare. */
public final class Message {
    public static final int MAX_BYTES = 1 << 20;

    private static final Pattern PLAIN_INTEGER = Pattern.compile("[0-9]+");

    private static final ThreadLocal<MessageDigest> MD5 = ThreadLocal.withInitial(Digests::md5);

    private final byte[] line;
    private final boolean bare;
    private final Envelope envelope;
    private final Mutation mutation;

    private Message(byte[] line, boolean bare, Envelope envelope, Mutation mutation) {
        this.line = line;
        this.bare = bare;
        this.envelope = envelope;
        this.mutation = mutation;
    }

    /** Reads a message from the topic or history table of {@code type}. */
    public static Message parse(byte[] line, EntityType type) throws Rejection {
        Message message = parseAny(line, type);
        if (message.envelope.type() != type) {
            throw new Rejection(
                    Reason.BAD_ENVELOPE, "entityType is " + message.envelope.type() + " where " + type + " belongs");
        }
        return message;
    }

    /** For a line that has been found valid before. */
    public static Message parseAgain(byte[] line, EntityType type) {
        try {
            return parse(line, type);
        } catch (Rejection e) {
            throw new IllegalStateException("A message that was valid no longer is", e);
        }
    }

    /** Reads a message whose envelope, if it has one, may name any type. */
    public static Message parseAny(byte[] line, EntityType typeIfBare) throws Rejection {
        if (line.length > MAX_BYTES) {
            throw tooLarge();
        }
        ObjectNode json = JsonText.parse(Text.decode(line));
        Envelope envelope = Envelope.of(json, typeIfBare);
        long digest = ByteBuffer.wrap(MD5.get().digest(line)).getLong();
        Mutation mutation = envelope.type() == EntityType.EVENT
                ? EventReader.read(envelope, digest)
                : ProfileReader.read(envelope, digest);
        return new Message(line, Envelope.isBare(json), envelope, mutation);
    }

    public static Rejection tooLarge() {
        return new Rejection(Reason.TOO_LARGE, "larger than the limit of 1 MiB a record");
    }

    public Mutation mutation() {
        return mutation;
    }

    /** The entity as Redis serves it: an envelope's data written back compactly, or a bare message as it came. */
    public String entityJson() {
        return bare ? new String(line, UTF_8) : envelope.data().toString();
    }

    /** The entity as HBase holds it: its bytes as they came. */
    public byte[] entityBytes() {
        return bare
                ? line
                : JsonText.sourceOf(Envelope.DATA, new String(line, UTF_8)).getBytes(UTF_8);
    }

    /** The bytes that were parsed. */
    public byte[] line() {
        return line;
    }

    /** One of the entity's fields, if it is a string, number or boolean. */
    public @Nullable String field(String name) {
        return new Fields(envelope.data()).textIfScalar(name);
    }

    /** The Kafka key that rec-server gives it. A tombstone may not name its user, and then has none. */
    public @Nullable String partitionKey() {
        return mutation instanceof Mutation.OfEvent of ? of.event().userId() : mutation.identity();
    }

    boolean isBare() {
        return bare;
    }

    /** The entity's own time in epoch seconds, if it has one. */
    public OptionalLong businessTime() {
        Long seconds = EpochTime.seconds(BusinessTime.textIn(envelope.data(), envelope.type()));
        return seconds == null ? OptionalLong.empty() : OptionalLong.of(seconds);
    }

    /** The history partition that this message belongs in. */
    public LocalDate historyDay(Instant now) {
        String text = BusinessTime.textIn(envelope.data(), envelope.type());
        Long seconds = text != null
                        && (Decimals.isShortDigits(text)
                                || PLAIN_INTEGER.matcher(text).matches())
                ? EpochTime.seconds(text)
                : null;
        if (seconds != null) {
            return EpochTime.dayOf(seconds);
        }
        long occurred = envelope.occurredAt() / 1000;
        boolean dated = envelope.deleted() && envelope.occurredAt() > 0 && occurred < EpochTime.SECONDS_LIMIT;
        return EpochTime.dayOf(dated ? occurred : now.getEpochSecond());
    }
}
