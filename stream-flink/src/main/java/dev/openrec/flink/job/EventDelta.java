package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.Event;
import dev.openrec.stream.state.EventLedgerEntry;

/**
 * What becomes of one event in an entity. The signs are those of {@link EventLedgerEntry.Effects#applyDelta}.
 *
 * @param storedEvent a {@link EventLedgerEntry#record}
 */
public record EventDelta(byte[] storedEvent, int inSets, int inCounts) {
    public static EventDelta read(ByteReader in) {
        return new EventDelta(requireNonNull(in.sized()), (int) in.number(), (int) in.number());
    }

    public void write(ByteWriter out) {
        out.sized(storedEvent).number(inSets).number(inCounts);
    }

    public Event event() {
        return MutationCodec.readEvent(new ByteReader(storedEvent));
    }
}
