package dev.openrec.ingest.search;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.message.Message;
import dev.openrec.history.log.HistoryFileSlice;
import dev.openrec.history.log.HistoryMessageCursor;
import dev.openrec.history.log.HistorySliceReader;
import dev.openrec.history.tables.HistoryLineFetcher.LineInFile;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Reads slices of history in parallel. Each method calls its arguments on several threads at once. */
record ParallelHistoryScan(List<HistoryFileSlice> slices, ProgressListener progress) {
    /** {@code index} is the slice's position in the scan's list. */
    interface SliceVisitor {
        void visit(int index, HistorySliceReader reader, HistoryMessageCursor messages) throws IOException;
    }

    /** Passes on the identity of each mutation that the query matches. */
    void forEachMatch(MutationQuery query, Consumer<String> identities) {
        forEachSlice("Searching history", (index, reader, messages) -> {
            for (Message message = messages.next(); message != null; message = messages.next()) {
                if (query.matches(message)) {
                    identities.accept(message.mutation().identity());
                }
            }
        });
    }

    /** Adds every mutation of the wanted identities to the sorter. */
    void collect(Predicate<String> wantedIdentities, MutationSorter found) {
        forEachSlice("Collecting mutations", (index, reader, messages) -> {
            for (Message message = messages.next(); message != null; message = messages.next()) {
                if (wantedIdentities.test(message.mutation().identity())) {
                    found.add(message, new LineInFile(slices.get(index).file(), reader.lineStart()), 1);
                }
            }
        });
    }

    void forEachSlice(String step, SliceVisitor visitor) {
        long total = slices.stream().mapToLong(HistoryFileSlice::bytes).sum();
        AtomicLong done = new AtomicLong();
        ParallelVisits.forEach(IntStream.range(0, slices.size()).boxed().toList(), index -> {
            HistorySliceReader reader = new HistorySliceReader(slices.get(index));
            try (HistoryMessageCursor messages = new HistoryMessageCursor(reader, junk -> {})) {
                visitor.visit(index, reader, messages);
            }
            progress.advance(step, done.addAndGet(slices.get(index).bytes()), total);
        });
    }
}
