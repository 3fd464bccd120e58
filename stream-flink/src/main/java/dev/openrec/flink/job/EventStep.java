package dev.openrec.flink.job;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.Event;
import dev.openrec.stream.records.FiledEvent;

/**
 * What becomes of one event in an entity. The signs are those of {@link FiledEvent.Effects#step}.
 *
 * @param filed a {@link FiledEvent#record}
 */
public record EventStep(byte[] filed, int inSets, int inCounts) {
    public static EventStep read(ByteReader in) {
        return new EventStep(requireNonNull(in.sized()), (int) in.number(), (int) in.number());
    }

    public void write(ByteWriter out) {
        out.sized(filed).number(inSets).number(inCounts);
    }

    public Event event() {
        return MutationCodec.readEvent(new ByteReader(filed));
    }
}
