package dev.openrec.history.sorted;

import dev.openrec.history.files.PeekingIterator;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges sorted sources into one. Entries with equal keys come in the order of their sources. */
public final class MergingEntryIterator extends PeekingIterator<SortedEntry> {
    private final PriorityQueue<Source> waiting = new PriorityQueue<>();

    /** The source of the last entry. It stays out of the queue, since the next entry often comes from it too. */
    private @Nullable Source current;

    private record Source(PeekingIterator<SortedEntry> entries, int rank) implements Comparable<Source> {
        @Override
        public int compareTo(Source other) {
            int byKey = SortedEntry.BY_KEY.compare(entries.peek(), other.entries.peek());
            return byKey != 0 ? byKey : Integer.compare(rank, other.rank);
        }
    }

    private MergingEntryIterator(List<PeekingIterator<SortedEntry>> sources) {
        for (PeekingIterator<SortedEntry> source : sources) {
            waiting.add(new Source(source, waiting.size()));
        }
    }

    /** Keeps every entry. */
    public static PeekingIterator<SortedEntry> all(List<PeekingIterator<SortedEntry>> sources) {
        List<PeekingIterator<SortedEntry>> nonEmpty =
                sources.stream().filter(PeekingIterator::hasNext).toList();
        return nonEmpty.size() == 1 ? nonEmpty.get(0) : new MergingEntryIterator(nonEmpty);
    }

    /** Keeps, of the entries with one key, only that of the first source. */
    static PeekingIterator<SortedEntry> firstOfEachKey(List<PeekingIterator<SortedEntry>> sources) {
        if (sources.size() == 1) {
            return sources.get(0);
        }
        PeekingIterator<SortedEntry> all = all(sources);
        return generate(() -> {
            SortedEntry first = all.hasNext() ? all.next() : null;
            while (first != null && all.hasNext() && Arrays.equals(all.peek().key(), first.key())) {
                all.next();
            }
            return first;
        });
    }

    @Override
    protected @Nullable SortedEntry computeNext() {
        if (current == null || !current.entries.hasNext()) {
            current = waiting.poll();
        } else if (!waiting.isEmpty() && waiting.element().compareTo(current) < 0) {
            waiting.add(current);
            current = waiting.poll();
        }
        return current == null ? null : current.entries.next();
    }
}
