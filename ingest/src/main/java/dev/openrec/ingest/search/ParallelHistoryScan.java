package dev.openrec.ingest.search;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Message;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.log.HistoryMessageCursor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/** Reads history files in parallel, on all cores. */
record ParallelHistoryScan(HistoryListing history, ProgressListener progress) {
    /** The visitors are called on several threads at once. {@code file} is an index into the listing. */
    interface FileVisitor {
        void visit(int file, HistoryMessageCursor cursor) throws IOException;
    }

    interface MessageVisitor {
        void visit(int file, long line, Message message) throws IOException;
    }

    void forEachMessage(String step, MessageVisitor visitor) {
        forEachFile(step, (file, cursor) -> {
            for (Message message = cursor.next(); message != null; message = cursor.next()) {
                visitor.visit(file, cursor.lineNumber(), message);
            }
        });
    }

    void forEachFile(String step, FileVisitor visitor) {
        List<HistoryFileSlice> files = history.slices();
        long total = history.bytes();
        AtomicLong done = new AtomicLong();
        AtomicReference<RuntimeException> failure = new AtomicReference<>();
        IntStream.range(0, files.size()).parallel().forEach(index -> {
            if (failure.get() != null) {
                return;
            }
            try (HistoryMessageCursor cursor = new HistoryMessageCursor(List.of(files.get(index)))) {
                visitor.visit(index, cursor);
                progress.advance(step, done.addAndGet(files.get(index).bytes()), total);
            } catch (IOException e) {
                failure.compareAndSet(null, new UncheckedIOException(e));
            } catch (RuntimeException e) {
                // Throw later: throwing from here would return while the other threads are still running.
                failure.compareAndSet(null, e);
            }
        });
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }
}
