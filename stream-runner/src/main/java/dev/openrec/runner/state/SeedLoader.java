package dev.openrec.runner.state;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.store.StateKeyOwner;
import dev.openrec.core.store.StoredEntityCells;
import dev.openrec.history.files.PeekingIterator;
import dev.openrec.history.sorted.DamagedFileException;
import dev.openrec.history.sorted.MergingEntryIterator;
import dev.openrec.history.sorted.SortedFile;
import dev.openrec.history.tables.GenerationBucketReader;
import dev.openrec.history.task.TaskRunner;
import dev.openrec.stream.folder.StreamDataFolder;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.runtime.StreamContext;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedBucket;
import dev.openrec.stream.seed.StateSeedRequest;
import dev.openrec.stream.state.DurableKeyValueStore.SortedRun;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Fills an empty state from a {@link StateSeed}. The entity state and the event ledger are copied in bulk, and the
 * profiles are applied as messages. Until the load has ended, the state's commits mark it as partly loaded, so that a
 * start after a crash empties it.
 */
public final class SeedLoader {

    private static final long MAX_BYTES_PER_MERGE = 1L << 30;
    private static final int MAX_BUCKETS_PER_MERGE = 128;
    private static final int ENTRIES_PER_HEARTBEAT = 1 << 16;

    private final LightEngineState state;
    private final StateSeed seed;
    private final StateSeedRequest request;
    private final Set<Integer> bucketsWithWaitingEvents = ConcurrentHashMap.newKeySet();

    private SeedLoader(LightEngineState state, StateSeed seed, StateSeedRequest request) {
        this.state = state;
        this.seed = seed;
        this.request = request;
    }

    /** Loads the data folder's seed, if it has one and the state is empty. The listener must have been attached. */
    public static void loadIfEmpty(
            LightEngineState state,
            StreamDataFolder folder,
            UnreadHistory unread,
            StreamContext context,
            StopSignal stop) {
        if (state.lastCommit().isPresent()) {
            return;
        }
        StateSeedRequest request = new StateSeedRequest(unread.listedAtStart(), state.catalog(), context, stop);
        try (StateSeed seed = folder.openSeed(request).orElse(null)) {
            if (seed != null) {
                new SeedLoader(state, seed, request).load();
                unread.markLoaded(seed);
                // Without this commit, an outage before the first checkpoint would discard the whole load.
                state.commit(List.of(), 0);
            }
        } catch (DamagedFileException e) {
            throw new OutageException("Cannot load the state", e);
        }
    }

    private void load() {
        state.beginLoad(seed.buckets().size(), seed.newestCounted());
        bucketGroups().forEach(group -> state.loadRecords(sortedRuns(group)));
        state.setClock(request.context().clock().instant());
        for (StateSeedBucket bucket : seed.buckets()) {
            try (GenerationBucketReader opened = bucket.open()) {
                loadProfiles(bucket.profiles(opened, EntityType.ITEM));
                loadProfiles(bucket.profiles(opened, EntityType.USER));
                if (state.hasListener()
                        || bucketsWithWaitingEvents.contains(bucket.bucket().number())) {
                    forEach(bucket.events(opened, state.hbaseOutput()), event -> {
                        state.registerLoadedEvent(event);
                        commitIfFull();
                    });
                }
            }
        }
        state.endLoad();
    }

    /** Groups the buckets whose entity state is merged at once. A merge holds each of their files' indexes in memory. */
    private List<List<StateSeedBucket>> bucketGroups() {
        long bytes = seed.tables().buckets().stream()
                .flatMap(bucket -> bucket.state().files().stream())
                .mapToLong(SortedFile::bytes)
                .sum();
        int groups = (int)
                Math.max(1 + bytes / MAX_BYTES_PER_MERGE, 1 + (seed.buckets().size() - 1) / MAX_BUCKETS_PER_MERGE);
        return List.copyOf(TaskRunner.split(seed.buckets(), groups));
    }

    /** The runs that span all the buckets come first, since they take longest. */
    private List<SortedRun> sortedRuns(List<StateSeedBucket> buckets) {
        return Stream.<SortedRun>concat(
                        StateKeyOwner.PREFIXES.stream()
                                .map(prefix -> out -> copyEntityState(buckets, prefix.start(), out)),
                        buckets.stream().map(bucket -> out -> copyLedger(bucket, out)))
                .toList();
    }

    /** Leaves out the cells with which an item counts its users, since this engine counts them from the users' records. */
    private void copyEntityState(List<StateSeedBucket> buckets, byte[] prefix, BiConsumer<byte[], byte[]> out) {
        List<GenerationBucketReader> readers =
                buckets.stream().map(StateSeedBucket::open).toList();
        try {
            forEach(
                    MergingEntryIterator.all(readers.stream()
                            .map(reader -> PeekingIterator.filtering(
                                    reader.state().table().scan(prefix),
                                    entry -> !StoredEntityCells.isItemsReferenceToUser(entry.key())))
                            .toList()),
                    entry -> out.accept(entry.key(), entry.presentValue()));
        } finally {
            readers.forEach(GenerationBucketReader::close);
        }
    }

    private void copyLedger(StateSeedBucket bucket, BiConsumer<byte[], byte[]> out) {
        int number = bucket.bucket().number();
        try (GenerationBucketReader opened = bucket.open()) {
            forEach(bucket.eventRecords(opened, state.hbaseOutput()), event -> {
                out.accept(EventLedger.keyOf(number, event.identity()), event.record());
                if (event.waiting()) {
                    bucketsWithWaitingEvents.add(number);
                }
            });
        }
    }

    private void loadProfiles(Iterator<Message> profiles) {
        forEach(profiles, profile -> {
            state.applyLoadedProfile(profile);
            commitIfFull();
        });
    }

    private void commitIfFull() {
        if (state.isFull()) {
            request.heartbeat();
            state.commit(List.of(), 0);
        }
    }

    private <T> void forEach(Iterator<T> entries, Consumer<T> action) {
        for (long done = 1; entries.hasNext(); done++) {
            action.accept(entries.next());
            if (done % ENTRIES_PER_HEARTBEAT == 0) {
                request.heartbeat();
            }
        }
    }
}
