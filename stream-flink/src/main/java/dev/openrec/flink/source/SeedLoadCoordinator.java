package dev.openrec.flink.source;

import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedBucket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/**
 * Has the readers load a seed into an empty state.
 *
 * <p>No checkpoint is taken until every bucket has been read, so a failure during the load leaves an empty state. The
 * load is complete only with the checkpoint after that. Its barriers follow the loaded records through every operator,
 * so nothing that is read later can reach a key before the key's loaded state does.
 */
final class SeedLoadCoordinator implements AutoCloseable {
    private final StateSeed seed;
    private final SourceReaderRegistry readers;
    private final Deque<StateSeedBucket> unassigned;
    private final Set<Integer> busyReaders = new HashSet<>();
    private final Runnable onAllRead;
    private boolean allRead;

    /** {@code onAllRead} must record in the coordinator's state what the seed covers. Checkpoints resume after it. */
    SeedLoadCoordinator(StateSeed seed, SourceReaderRegistry readers, Runnable onAllRead) {
        this.seed = seed;
        this.readers = readers;
        this.unassigned = new ArrayDeque<>(seed.buckets());
        this.onAllRead = onAllRead;
        readers.suspendCheckpoints();
    }

    /** Whether checkpoints are still refused. */
    boolean isReading() {
        return !allRead;
    }

    void assignBuckets() {
        for (int reader = 0; reader < readers.size() && !unassigned.isEmpty(); reader++) {
            if (busyReaders.add(reader)) {
                readers.send(
                        reader, new CoordinatorToReaderCommand.LoadBucket(unassigned.remove(), seed.newestCounted()));
            }
        }
    }

    void markRead(int reader) {
        busyReaders.remove(reader);
        if (unassigned.isEmpty() && busyReaders.isEmpty()) {
            allRead = true;
            onAllRead.run();
            readers.resumeCheckpoints();
        }
    }

    /** Lets a rebuild prune the seed's files. */
    @Override
    public void close() {
        seed.close();
    }
}
