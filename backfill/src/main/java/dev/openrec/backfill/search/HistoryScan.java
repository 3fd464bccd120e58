package dev.openrec.backfill.search;

import dev.openrec.core.Progress;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import dev.openrec.stores.files.Line;
import dev.openrec.stores.files.Location;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.history.Slice;
import dev.openrec.stores.history.SliceReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Reads history's files on every core. */
record HistoryScan(Location folder, List<HistoryFile> files, Progress progress) {
    /** Takes one file's lines, on one thread. Several run at once. */
    interface Visitor {
        void message(Message message, long line) throws IOException;

        default void junk(Rejection why, long line) {}
    }

    /** {@code visitors} is handed each file's index. */
    void run(String step, IntFunction<Visitor> visitors) {
        long total = files.stream().mapToLong(HistoryFile::size).sum();
        AtomicLong done = new AtomicLong();
        AtomicReference<RuntimeException> failure = new AtomicReference<>();
        IntStream.range(0, files.size()).parallel().forEach(index -> {
            try {
                if (failure.get() == null) {
                    read(files.get(index), visitors.apply(index));
                    progress.advance(step, done.addAndGet(files.get(index).size()), total);
                }
            } catch (RuntimeException e) {
                // Thrown from here, it would leave the other threads running.
                failure.compareAndSet(null, e);
            }
        });
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    private void read(HistoryFile file, Visitor visitor) {
        EntityType type = file.entityType();
        try (SliceReader lines = new SliceReader(Slice.whole(folder, file))) {
            for (Line line = lines.next(); line != null; line = lines.next()) {
                try {
                    visitor.message(Message.parse(line.bytes(), type), line.number());
                } catch (Rejection why) {
                    visitor.junk(why, line.number());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
