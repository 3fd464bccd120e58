package dev.openrec.history.tables;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.core.serving.HBaseEntityRow;
import org.jspecify.annotations.Nullable;

/**
 * One distinct mutation in a generation's ledger.
 *
 * @param position the first line of history that the generation read it from
 * @param copies how many lines of history hold this mutation
 * @param tied whether this winner beat a different mutation only by the hash of its content
 * @param rowKey the HBase row key; null if the identity determines the key
 * @param line the message of a user or an item. An event's message stays in history only.
 */
public record LedgerRecord(
        Mutation mutation,
        HistoryLinePosition position,
        long copies,
        boolean tied,
        @Nullable String rowKey,
        byte @Nullable [] line) {
    public static LedgerRecord of(Message message, HistoryLinePosition position) {
        Mutation mutation = message.mutation();
        return new LedgerRecord(
                mutation,
                position,
                1,
                false,
                HBaseEntityRow.hasOneKey(mutation) ? null : HBaseEntityRow.keyOf(message),
                mutation.type() == EntityType.EVENT ? null : message.line());
    }

    /** The type and the identity are not in the bytes, since the ledger's keys hold them. */
    public static LedgerRecord read(byte[] bytes, EntityType type, String identity) {
        ByteReader in = new ByteReader(bytes);
        return new LedgerRecord(
                type == EntityType.EVENT
                        ? MutationCodec.readEvent(in, identity)
                        : MutationCodec.readProfile(in, type, identity),
                HistoryLinePosition.read(in),
                in.number(),
                in.flag(),
                in.textOrNull(),
                in.sized());
    }

    /** Reads only the row key, from a reader that has just read a record's mutation. */
    public static @Nullable String rowKeyAfterMutation(ByteReader in) {
        HistoryLinePosition.read(in);
        in.number();
        in.flag();
        return in.textOrNull();
    }

    public byte[] toBytes() {
        ByteWriter out = new ByteWriter(160);
        if (mutation instanceof Mutation.OfEvent event) {
            MutationCodec.write(out, event);
        } else {
            MutationCodec.write(out, (Mutation.OfProfile) mutation);
        }
        return position.write(out)
                .number(copies)
                .flag(tied)
                .text(rowKey)
                .sized(line)
                .toBytes();
    }

    public MutationVersion version() {
        return mutation.version();
    }

    /** Valid only for an event. */
    public Event event() {
        return ((Mutation.OfEvent) mutation).event();
    }

    /** Valid only for a user or an item. */
    public Mutation.OfProfile profile() {
        return (Mutation.OfProfile) mutation;
    }

    /** Parses the message of a user or an item. */
    public Message profileMessage() {
        return Message.parseValidated(requireNonNull(line), mutation.type());
    }

    public LedgerRecord withOneMoreCopy() {
        return new LedgerRecord(mutation, position, copies + 1, tied, rowKey, line);
    }

    public LedgerRecord withTie(boolean isTied) {
        return new LedgerRecord(mutation, position, copies, isTied, rowKey, line);
    }
}
