package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.core.feature.Catalog;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.folder.UnreadHistory;
import dev.openrec.stream.folder.UnreadHistory.Split;
import dev.openrec.stream.runtime.StopSignal;
import dev.openrec.stream.seed.StateSeed;
import dev.openrec.stream.seed.StateSeedRequest;
import dev.openrec.stream.state.HBaseOutput;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tells the readers which part of history to read next. First come the buckets of a seed, then the files that the state
 * lacks, and last the files of the {@link HBaseRowBacklog}.
 */
final class HistoryReadAssigner implements AutoCloseable {
    private final CoordinatorHost host;
    private final SourceReaderRegistry readers;
    private final UnreadHistory unread;
    private final HBaseOutput hbase;
    private final Map<Integer, Split> splitsByReader = new HashMap<>();
    /** Null unless a seed is being loaded. */
    private @Nullable SeedLoadCoordinator seedLoad;

    private HBaseRowBacklog rowBacklog;

    HistoryReadAssigner(CoordinatorHost host, SourceReaderRegistry readers, UnreadHistory unread, HBaseOutput hbase) {
        this.host = host;
        this.readers = readers;
        this.unread = unread;
        this.hbase = hbase;
        this.rowBacklog =
                new HBaseRowBacklog(unread.listedAtStart(), readers.restored().rowBacklog());
    }

    /** Begins to load a seed into the empty state, if the host has one. */
    void beginSeedLoad(Catalog catalog) {
        StopSignal stop = timeout -> host.isStopRequested() || readers.isClosed();
        host.openSeed(new StateSeedRequest(unread.listedAtStart(), catalog, host.context(), stop))
                .ifPresent(seed -> seedLoad = new SeedLoadCoordinator(seed, readers, () -> onSeedRead(seed)));
    }

    /** Call it when a checkpoint has completed. The first checkpoint of an attempt completes the load of its seed. */
    void endSeedLoad() {
        if (seedLoad != null) {
            seedLoad.close();
            seedLoad = null;
        }
    }

    boolean refusesCheckpoints() {
        return seedLoad != null && seedLoad.isReading();
    }

    /** Whether the state has all of the history that has been found so far. */
    boolean hasReadAll() {
        return seedLoad == null && unread.isEmpty();
    }

    boolean hasRowBacklog() {
        return !rowBacklog.isEmpty();
    }

    /** Gives each idle reader a bucket of the seed or, once the seed is loaded, a file that the state lacks. */
    void assignUnread(FlushPriority priority) {
        if (seedLoad != null) {
            seedLoad.assignBuckets();
            return;
        }
        forEachIdleReader(reader -> unread.next().ifPresent(split -> {
            splitsByReader.put(reader, split);
            readers.send(reader, new CoordinatorToReaderCommand.ReadFile(split.opener(), split.name(), priority));
        }));
    }

    /** Gives each idle reader a file of the row backlog. */
    void assignRowBacklog() {
        forEachIdleReader(reader -> rowBacklog
                .assignTo(reader)
                .ifPresent(file -> readers.send(
                        reader,
                        new CoordinatorToReaderCommand.ReadFile(
                                host.folder().opener(file), file.path(), FlushPriority.LIVE))));
    }

    /**
     * Records that a reader has finished its bucket or file.
     *
     * @throws OutageException if the reader has failed
     */
    void markRead(int reader, ReaderToCoordinatorEvent.FileRead read) {
        if (read.failure() != null) {
            throw new OutageException(read.failure());
        }
        if (seedLoad != null) {
            seedLoad.markRead(reader);
        } else if (rowBacklog.isReadBy(reader)) {
            rowBacklog.markRead(reader);
            readers.recordRowBacklog(rowBacklog.firstFolder());
        } else {
            unread.markRead(requireNonNull(splitsByReader.remove(reader)));
        }
    }

    @Override
    public void close() {
        endSeedLoad();
    }

    private void onSeedRead(StateSeed seed) {
        unread.markLoaded(seed);
        if (hbase == HBaseOutput.ENABLED) {
            rowBacklog = new HBaseRowBacklog(unread.listedAtStart(), HBaseRowBacklog.ALL_FOLDERS);
            readers.recordRowBacklog(rowBacklog.firstFolder());
        }
        host.requestCheckpoint();
    }

    private void forEachIdleReader(IntConsumer action) {
        for (int reader = 0; reader < readers.size(); reader++) {
            if (!splitsByReader.containsKey(reader) && !rowBacklog.isReadBy(reader)) {
                action.accept(reader);
            }
        }
    }
}
