package dev.openrec.ingest.search;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TextLine;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistorySliceReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Reads history's files on every core. */
record ParallelHistoryScan(FileLocation folder, List<HistoryFile> files, ProgressListener progress) {
    /** Takes one file's lines, on one thread. Several run at once. */
    interface Visitor {
        void message(Message message, long line) throws IOException;

        default void junk(RejectionException why, long line) {}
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
        try (HistorySliceReader lines = new HistorySliceReader(HistoryFileSlice.whole(folder, file))) {
            for (TextLine line = lines.nextLine(); line != null; line = lines.nextLine()) {
                try {
                    visitor.message(Message.parse(line.bytes(), type), line.number());
                } catch (RejectionException why) {
                    visitor.junk(why, line.number());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
