package dev.openrec.ingest.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.IdentityBloomFilter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The distinct mutations of one user, item or event, in order of precedence. The first is the winner. */
public record IdentityMutationList(List<Entry> entries) {
    /** A message, the file and line of its first occurrence, and the number of times that it occurs in history. */
    public record Entry(Message message, String file, long line, long copies) {
        public MutationVersion version() {
            return message.mutation().version();
        }
    }

    public Entry winner() {
        return entries.get(0);
    }

    /** Visits every identity that has a wanted mutation. Reads history twice, and sorts on disk. */
    static void forEach(
            ParallelHistoryScan scan, Predicate<Mutation> wanted, File scratch, Consumer<IdentityMutationList> sink) {
        IdentityBloomFilter candidates = new IdentityBloomFilter(scan.history().bytes());
        AtomicBoolean any = new AtomicBoolean();
        scan.forEachMessage("Searching history", (file, line, message) -> {
            if (wanted.test(message.mutation())) {
                synchronized (candidates) {
                    candidates.add(message.mutation().identity());
                }
                any.set(true);
            }
        });
        if (!any.get()) {
            return;
        }
        try (ExternalSort sort = new ExternalSort(scratch)) {
            scan.forEachMessage("Collecting mutations", (file, line, message) -> {
                if (candidates.mightContain(message.mutation().identity())) {
                    sort.add(sortEntry(message, file, line));
                }
            });
            List<Entry> entries = new ArrayList<>();
            for (Iterator<byte[]> sorted = sort.sorted(); sorted.hasNext(); ) {
                Entry next = entryOf(sorted.next(), scan.history().files());
                Entry last = entries.isEmpty() ? null : entries.get(entries.size() - 1);
                if (last != null && !isSameIdentity(last, next)) {
                    finish(entries, wanted, sink);
                } else if (last != null && last.version().equals(next.version())) {
                    next = new Entry(last.message(), last.file(), last.line(), last.copies() + 1);
                    entries.remove(entries.size() - 1);
                }
                entries.add(next);
            }
            finish(entries, wanted, sink);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void finish(List<Entry> entries, Predicate<Mutation> wanted, Consumer<IdentityMutationList> sink) {
        if (entries.stream().anyMatch(entry -> wanted.test(entry.message().mutation()))) {
            sink.accept(new IdentityMutationList(entries.stream()
                    .sorted(Comparator.comparing(Entry::version).reversed())
                    .toList()));
        }
        entries.clear();
    }

    private static boolean isSameIdentity(Entry first, Entry second) {
        Mutation one = first.message().mutation();
        Mutation other = second.message().mutation();
        return one.type() == other.type() && one.identity().equals(other.identity());
    }

    /** Sorts by identity, then by digest so that repeats are adjacent, then by position in history. */
    private static byte[] sortEntry(Message message, int file, long line) {
        Mutation mutation = message.mutation();
        byte[] identity = (mutation.type() + ":" + mutation.identity()).getBytes(UTF_8);
        return ByteBuffer.allocate(2 * Integer.BYTES + identity.length + 2 * Long.BYTES + message.line().length)
                .putInt(identity.length)
                .put(identity)
                .putLong(mutation.version().digest())
                .putInt(file)
                .putLong(line)
                .put(message.line())
                .array();
    }

    private static Entry entryOf(byte[] sorted, List<HistoryFile> files) {
        ByteBuffer in = ByteBuffer.wrap(sorted);
        in.position(Integer.BYTES + in.getInt() + Long.BYTES);
        HistoryFile file = files.get(in.getInt());
        long line = in.getLong();
        Message message =
                Message.parseValidated(Arrays.copyOfRange(sorted, in.position(), sorted.length), file.entityType());
        return new Entry(message, file.path(), line, 1);
    }
}
