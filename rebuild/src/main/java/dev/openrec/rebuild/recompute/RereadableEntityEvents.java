package dev.openrec.rebuild.recompute;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.message.Event;
import dev.openrec.rebuild.spark.PeekingIterator;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.output.DeferredFileOutputStream;
import org.apache.spark.SparkFiles;
import org.jspecify.annotations.Nullable;

/** An activity's events, kept so that they can be read several times, each time with other changes. Many go to disk. */
public final class RereadableEntityEvents implements Closeable {
    private static final int MEMORY_BYTES = 4 << 20;

    private final Entity entity;
    private final DeferredFileOutputStream records;
    private long eventCount;
    private InputStream reading = InputStream.nullInputStream();

    public RereadableEntityEvents(EntityEvents activity) throws IOException {
        this.entity = activity.entity();
        this.records = DeferredFileOutputStream.builder()
                .setThreshold(MEMORY_BYTES)
                .setPrefix("activity")
                .setDirectory(new File(SparkFiles.getRootDirectory()))
                .get();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(records))) {
            for (Iterator<Event> events = activity.events(); events.hasNext(); eventCount++) {
                byte[] record = encode(events.next());
                out.writeInt(record.length);
                out.write(record);
            }
        }
    }

    public long eventCount() {
        return eventCount;
    }

    /** The result can be read until the next call. */
    public EntityEvents withChanges(List<Event> retracted, List<Event> added) throws IOException {
        reading.close();
        DataInputStream in = new DataInputStream(new BufferedInputStream(records.toInputStream()));
        reading = in;
        PeekingIterator<Event> kept = eventsIn(in, retracted);
        PeekingIterator<Event> more = PeekingIterator.mapping(
                added.stream()
                        .sorted(Comparator.comparingLong(Event::time).reversed())
                        .iterator(),
                event -> event);
        return new EntityEvents(entity, new PeekingIterator<>() {
            @Override
            protected @Nullable Event computeNext() {
                Event newer = more.nextIf(
                        event -> !kept.hasNext() || event.time() >= kept.peek().time());
                return newer != null ? newer : kept.nextIf(event -> true);
            }
        });
    }

    @Override
    public void close() throws IOException {
        reading.close();
        if (!records.isInMemory()) {
            Files.delete(records.getPath());
        }
    }

    private PeekingIterator<Event> eventsIn(DataInputStream in, List<Event> retracted) {
        Map<ByteBuffer, Integer> toSkip = new HashMap<>();
        retracted.forEach(event -> toSkip.merge(ByteBuffer.wrap(encode(event)), 1, Integer::sum));
        return new PeekingIterator<>() {
            private long left = eventCount;

            @Override
            protected @Nullable Event computeNext() {
                try {
                    while (left-- > 0) {
                        byte[] record = in.readNBytes(in.readInt());
                        if (requireNonNullElse(
                                        toSkip.computeIfPresent(ByteBuffer.wrap(record), (same, count) -> count - 1),
                                        -1)
                                < 0) {
                            return MutationCodec.readEvent(new ByteReader(record));
                        }
                    }
                    return null;
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
    }

    private static byte[] encode(Event event) {
        return MutationCodec.write(new ByteWriter(), event).toBytes();
    }
}
