package dev.openrec.rebuild.recompute;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.codec.MutationCodec;
import dev.openrec.core.message.Event;
import dev.openrec.history.files.PeekingIterator;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.DeferredFileOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * A copy of one entity's events that can be read several times, each time with different events added and retracted.
 * A large copy is kept on disk.
 */
public final class RereadableEntityEvents implements Closeable {
    private static final int MEMORY_BYTES = 4 << 20;

    private final EntityEvents original;
    private final DeferredFileOutputStream records;
    private long eventCount;
    private InputStream currentRead = InputStream.nullInputStream();

    public RereadableEntityEvents(EntityEvents original) throws IOException {
        this.original = original;
        this.records = DeferredFileOutputStream.builder()
                .setThreshold(MEMORY_BYTES)
                .setPrefix("events")
                .setDirectory(original.scratch)
                .get();
        try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(records))) {
            for (Iterator<Event> events = original.events(); events.hasNext(); eventCount++) {
                byte[] record = encode(events.next());
                out.writeInt(record.length);
                out.write(record);
            }
        }
    }

    public long eventCount() {
        return eventCount;
    }

    /** The result can be read until this method is called again. */
    public EntityEvents withChanges(List<Event> retracted, List<Event> added) throws IOException {
        currentRead.close();
        DataInputStream in = new DataInputStream(new BufferedInputStream(records.toInputStream()));
        currentRead = in;
        PeekingIterator<Event> kept = readExcept(in, retracted);
        PeekingIterator<Event> toAdd = PeekingIterator.of(added.stream()
                .sorted(Comparator.comparingLong(Event::time).reversed())
                .iterator());
        PeekingIterator<Event> newestFirst = PeekingIterator.generate(() -> {
            Event newer = toAdd.nextIf(
                    event -> !kept.hasNext() || event.time() >= kept.peek().time());
            return newer != null ? newer : kept.nextIf(event -> true);
        });
        return new EntityEvents(original.entity(), newestFirst, original.scratch);
    }

    @Override
    public void close() throws IOException {
        currentRead.close();
        if (!records.isInMemory()) {
            Files.delete(records.getPath());
        }
    }

    /** Each retracted event removes one equal event from the copy. */
    private PeekingIterator<Event> readExcept(DataInputStream in, List<Event> retracted) {
        Map<ByteBuffer, Integer> toSkip = new HashMap<>();
        retracted.forEach(event -> toSkip.merge(ByteBuffer.wrap(encode(event)), 1, Integer::sum));
        return new PeekingIterator<>() {
            private long unread = eventCount;

            @Override
            protected @Nullable Event computeNext() {
                while (unread-- > 0) {
                    byte[] record = Uncheck.get(() -> in.readNBytes(in.readInt()));
                    Integer skipsLeft = toSkip.computeIfPresent(ByteBuffer.wrap(record), (same, count) -> count - 1);
                    if (skipsLeft == null || skipsLeft < 0) {
                        return MutationCodec.readEvent(new ByteReader(record));
                    }
                }
                return null;
            }
        };
    }

    private static byte[] encode(Event event) {
        return MutationCodec.write(new ByteWriter(), event).toBytes();
    }
}
