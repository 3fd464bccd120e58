package dev.openrec.ingest.search;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.ProgressListener;
import dev.openrec.core.feature.EntityRef;
import dev.openrec.core.message.EntityType;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.generation.IncrementalBaseGeneration;
import dev.openrec.history.log.HistoryListing;
import dev.openrec.history.tables.EntityEventTable.EntityEvent;
import dev.openrec.history.tables.GenerationBucket;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.HistoryLineFetcher;
import dev.openrec.history.tables.HistoryLinePosition;
import dev.openrec.history.tables.LedgerRecord;
import dev.openrec.history.tables.LedgerTable;
import dev.openrec.history.task.TaskRunner;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Collects the mutations that a query needs from a generation and from the history that is newer than it. Of the older
 * history it reads only the lines that the generation points to. The query must list its entities.
 */
final class GenerationMutationLookup {
    /** Looking one line up costs about as much as scanning this many. */
    private static final int LINES_SCANNED_PER_LOOKUP = 16;

    private static final int ALWAYS_AFFORDABLE_LOOKUPS = 1000;

    /** Each lookup keeps a position and an identity in memory, which take about a quarter of this. */
    private static final int HEAP_BYTES_PER_LOOKUP = 1024;

    private final GenerationTables tables;
    private final FileLocation root;
    private final FileLocation history;
    private final MutationQuery query;
    private final ParallelHistoryScan newHistory;
    private final ProgressListener progress;
    private final long maxLookups;

    /** What the ledger says about a mutation that is to be read from history. */
    private record StoredMutation(HistoryLinePosition position, long digest, long copies) {}

    /** Reads the line of {@code wanted}. It is called on several threads at once, each with its own fetcher. */
    private interface LineVisitor<T> {
        void visit(T wanted, HistoryLineFetcher lines) throws IOException;
    }

    /** Stops all threads once scanning history would be cheaper than going on. */
    private static final class TooManyLookupsException extends RuntimeException {}

    GenerationMutationLookup(
            IncrementalBaseGeneration base, HistoryListing history, MutationQuery query, ProgressListener progress) {
        this.tables = base.tables();
        this.root = base.generation().data().root();
        this.history = history.folder();
        this.query = query;
        this.newHistory = new ParallelHistoryScan(query.relevantAmong(base.newSlices()), progress);
        this.progress = progress;
        this.maxLookups = Math.min(
                Math.max(ALWAYS_AFFORDABLE_LOOKUPS, tables.counts().lines() / LINES_SCANNED_PER_LOOKUP),
                Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_LOOKUP);
    }

    /** Returns false if the query matches so much that a scan of history is faster. */
    boolean collectInto(MutationSorter found) {
        try {
            Set<String> identities = findIdentities();
            if (!identities.isEmpty()) {
                fetch(
                        storedMutationsOf(identities),
                        StoredMutation::position,
                        (stored, lines) -> found.add(
                                lines.readVerified(stored.position, stored.digest),
                                lines.locate(stored.position),
                                stored.copies));
                newHistory.collect(identities::contains, found);
            }
            return true;
        } catch (TooManyLookupsException scanInstead) {
            return false;
        }
    }

    /** The table of events by entity has no identities, so they are read from the events' lines. */
    private Set<String> findIdentities() {
        Set<String> ids = requireNonNull(query.ids());
        checkAffordable(ids.size());
        progress.advance("Searching the generation", 0, 0);
        Collection<HistoryLinePosition> positions = new ConcurrentLinkedQueue<>();
        AtomicLong matches = new AtomicLong();
        forEachByBucket(ids, id -> tables.bucketOf(new EntityRef(query.kind(), id)), (bucket, id) -> {
            for (Iterator<EntityEvent> events = bucket.events().of(new EntityRef(query.kind(), id));
                    events.hasNext(); ) {
                EntityEvent entry = events.next();
                if (query.events().test(entry.event())) {
                    checkAffordable(matches.incrementAndGet());
                    positions.add(entry.position());
                }
            }
        });

        Set<String> identities = ConcurrentHashMap.newKeySet();
        newHistory.forEachMatch(query, identity -> {
            identities.add(identity);
            checkAffordable(identities.size() + matches.get());
        });
        fetch(
                positions,
                position -> position,
                (position, lines) ->
                        identities.add(lines.read(position).mutation().identity()));
        if (query.profile() != null) {
            identities.add(query.profile().id());
        }
        return identities;
    }

    private Collection<StoredMutation> storedMutationsOf(Set<String> identities) {
        Collection<StoredMutation> stored = new ConcurrentLinkedQueue<>();
        MutationQuery.ProfileIdentity profile = query.profile();
        forEachByBucket(identities, tables::bucketOfIdentity, (bucket, identity) -> {
            addMutations(bucket.ledger(), EntityType.EVENT, identity, stored);
            if (profile != null && profile.id().equals(identity)) {
                addMutations(bucket.ledger(), profile.type(), identity, stored);
            }
        });
        return stored;
    }

    private static void addMutations(
            LedgerTable ledger, EntityType type, String identity, Collection<StoredMutation> stored) {
        Consumer<LedgerRecord> add = record -> stored.add(
                new StoredMutation(record.position(), record.version().digest(), record.copies()));
        LedgerRecord winner = ledger.winner(type, identity);
        if (winner != null) {
            add.accept(winner);
            ledger.losers(type, identity).forEachRemaining(add);
        }
    }

    /** Visits the buckets in parallel, and each bucket's keys in order, so that a block is seldom read twice. */
    private void forEachByBucket(
            Set<String> keys,
            Function<String, GenerationBucket> bucketOf,
            BiConsumer<GenerationBucketReader, String> visitor) {
        Map<Integer, List<String>> keysByBucket = keys.stream()
                .sorted()
                .collect(Collectors.groupingBy(key -> bucketOf.apply(key).number()));
        ParallelVisits.forEach(keysByBucket.entrySet(), group -> {
            try (GenerationBucketReader bucket =
                    new GenerationBucketReader(root, tables.buckets().get(group.getKey()))) {
                group.getValue().forEach(key -> visitor.accept(bucket, key));
            }
        });
    }

    private <T> void fetch(Collection<T> wanted, Function<T, HistoryLinePosition> positionOf, LineVisitor<T> visitor) {
        List<T> inFileOrder =
                wanted.stream().sorted(Comparator.comparing(positionOf)).toList();
        ParallelVisits.forEach(
                TaskRunner.split(inFileOrder, Runtime.getRuntime().availableProcessors()), share -> {
                    try (HistoryLineFetcher lines = new HistoryLineFetcher(root, tables.sources(), history)) {
                        for (T one : share) {
                            visitor.visit(one, lines);
                        }
                    }
                });
    }

    private void checkAffordable(long lookups) {
        if (lookups > maxLookups) {
            throw new TooManyLookupsException();
        }
    }
}
