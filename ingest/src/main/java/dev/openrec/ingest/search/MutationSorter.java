package dev.openrec.ingest.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.HistoryLineFetcher.LineInFile;
import dev.openrec.ingest.search.IdentityMutationList.Entry;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Sorts messages on disk, and groups them by identity. Of a message's repeats, it keeps the first place in history. */
final class MutationSorter implements Closeable {
    private final HistoryListing history;
    private final Map<HistoryFile, Integer> fileIndexes = new HashMap<>();
    private final ExternalSort sort;

    MutationSorter(HistoryListing history, File scratch) throws IOException {
        this.history = history;
        history.files().forEach(file -> fileIndexes.put(file, fileIndexes.size()));
        sort = new ExternalSort(scratch);
    }

    /** Thread-safe. The entries sort by identity, then by digest so that repeats are adjacent, and then by place. */
    void add(Message message, LineInFile place, long copies) throws IOException {
        Integer file = fileIndexes.get(place.file());
        if (file == null) {
            throw new OutageException("The history file "
                    + history.folder().resolve(place.file().path()) + " has appeared since history was listed");
        }
        Mutation mutation = message.mutation();
        byte[] identity = (mutation.type() + ":" + mutation.identity()).getBytes(UTF_8);
        sort.add(ByteBuffer.allocate(2 * Integer.BYTES + identity.length + 3 * Long.BYTES + message.line().length)
                .putInt(identity.length)
                .put(identity)
                .putLong(mutation.version().digest())
                .putInt(file)
                .putLong(place.offset())
                .putLong(copies)
                .put(message.line())
                .array());
    }

    /** Visits each identity that has a mutation which the query matches. Nothing may be added afterwards. */
    void forEachIdentity(MutationQuery query, Consumer<IdentityMutationList> sink) throws IOException {
        PeekingIterator.groupAdjacent(
                        PeekingIterator.mapping(sort.sorted(), this::entryOf),
                        entry -> List.of(
                                entry.message().mutation().type(),
                                entry.message().mutation().identity()),
                        MutationSorter::distinctMutations)
                .forEachRemaining(mutations -> {
                    if (mutations.entries().stream().anyMatch(entry -> query.matches(entry.message()))) {
                        sink.accept(mutations);
                    }
                });
    }

    @Override
    public void close() throws IOException {
        sort.close();
    }

    private static IdentityMutationList distinctMutations(PeekingIterator<Entry> ofOneIdentity) {
        List<Entry> entries = new ArrayList<>();
        while (ofOneIdentity.hasNext()) {
            Entry first = ofOneIdentity.next();
            long copies = first.copies();
            while (ofOneIdentity.hasNext() && ofOneIdentity.peek().version().equals(first.version())) {
                copies += ofOneIdentity.next().copies();
            }
            entries.add(new Entry(first.message(), first.place(), copies));
        }
        entries.sort(Comparator.comparing(Entry::version).reversed());
        return new IdentityMutationList(entries);
    }

    private Entry entryOf(byte[] sorted) {
        ByteBuffer in = ByteBuffer.wrap(sorted);
        in.position(Integer.BYTES + in.getInt() + Long.BYTES);
        LineInFile place = new LineInFile(history.files().get(in.getInt()), in.getLong());
        long copies = in.getLong();
        byte[] line = Arrays.copyOfRange(sorted, in.position(), sorted.length);
        return new Entry(Message.parseValidated(line, place.file().entityType()), place, copies);
    }
}
