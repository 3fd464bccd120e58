package dev.openrec.core.codec;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.message.CustomEventFields;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.KafkaTimestampAndOffset;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import java.util.Map;

/** Serializes mutations. The type and identity are left out, because engines keep those in the record's key. */
public final class MutationCodec {
    private MutationCodec() {}

    /** The event comes first, so that {@link #readEvent(ByteReader)} can stop after it. */
    public static ByteWriter write(ByteWriter out, Mutation.OfEvent mutation) {
        return write(write(out, mutation.event()), mutation.version());
    }

    public static ByteWriter write(ByteWriter out, Event event) {
        out.text(event.userId())
                .text(event.itemId())
                .text(event.sessionId())
                .text(event.scene())
                .text(event.action())
                .number(event.time())
                .decimal(event.value())
                .flag(event.price() != null);
        if (event.price() != null) {
            out.decimal(event.price());
        }
        out.text(event.category())
                .text(event.subcategory())
                .number(event.disliked().size());
        event.disliked().forEach(out::text);
        CustomEventFields custom = event.custom();
        out.number(custom.values().size());
        custom.values().forEach(out::text);
        out.number(custom.entityIds().size());
        custom.entityIds().forEach(entity -> out.text(entity.getKey()).text(entity.getValue()));
        return out;
    }

    public static Mutation.OfEvent readEvent(ByteReader in, String identity) {
        Event event = readEvent(in);
        return new Mutation.OfEvent(identity, readVersion(in), event);
    }

    public static Event readEvent(ByteReader in) {
        return new Event(
                in.textOrNull(),
                in.textOrNull(),
                in.textOrNull(),
                in.textOrNull(),
                in.textOrNull(),
                in.number(),
                in.decimal(),
                in.flag() ? in.decimal() : null,
                in.textOrNull(),
                in.textOrNull(),
                in.list(ByteReader::text),
                new CustomEventFields(
                        in.list(ByteReader::text), in.list(entity -> Map.entry(entity.text(), entity.text()))));
    }

    /** Skips an event without decoding it, and returns its time. */
    public static long skipEvent(ByteReader in) {
        skipTexts(in, 5);
        long time = in.number();
        in.decimal();
        if (in.flag()) {
            in.decimal();
        }
        skipTexts(in, 2);
        skipTexts(in, in.number());
        skipTexts(in, in.number());
        skipTexts(in, 2 * in.number());
        return time;
    }

    private static void skipTexts(ByteReader in, long count) {
        for (long left = count; left > 0; left--) {
            in.skipSized();
        }
    }

    public static ByteWriter write(ByteWriter out, Mutation.OfProfile profile) {
        return write(out, profile.version()).text(profile.scene()).fixed(Double.doubleToLongBits(profile.pubTime()));
    }

    public static Mutation.OfProfile readProfile(ByteReader in, EntityType type, String identity) {
        return new Mutation.OfProfile(
                type, identity, readVersion(in), in.textOrNull(), Double.longBitsToDouble(in.fixed()));
    }

    public static ByteWriter write(ByteWriter out, MutationVersion version) {
        return out.number(version.occurredAt())
                .flag(version.deleted())
                .number(version.position().timestampMillis())
                .number(version.position().offset())
                .number(version.businessTime())
                .fixed(version.digest());
    }

    /** Reads a version. A serialized profile mutation starts with its version, so this also works on such a record. */
    public static MutationVersion readVersion(ByteReader in) {
        return new MutationVersion(
                in.number(), in.flag(), new KafkaTimestampAndOffset(in.number(), in.number()), in.number(), in.fixed());
    }
}
