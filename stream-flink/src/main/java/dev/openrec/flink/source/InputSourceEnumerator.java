package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.flink.job.FlinkJobSpec;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.checkpoint.CheckpointException;
import org.jspecify.annotations.Nullable;

/**
 * The source's enumerator. It runs on Flink's thread, and only passes events to the {@link SourceCoordinatorThread}.
 * All tasks of the job restart together, and each restart gets a new {@link SourceReaderRegistry} that begins from the
 * last completed checkpoint.
 */
final class InputSourceEnumerator implements SplitEnumerator<SourceSplit, EnumeratorState> {
    private final FlinkJobSpec spec;
    private final SplitEnumeratorContext<SourceSplit> flink;
    private final Set<Integer> registered = new HashSet<>();
    private final NavigableMap<Long, EnumeratorState> pending = new TreeMap<>();
    private EnumeratorState completed;
    private @Nullable SourceCoordinatorThread coordinatorThread;
    private @Nullable SourceReaderRegistry readerGroup;

    InputSourceEnumerator(FlinkJobSpec spec, SplitEnumeratorContext<SourceSplit> flink, EnumeratorState restored) {
        this.spec = spec;
        this.flink = flink;
        this.completed = restored;
    }

    @Override
    public void start() {
        coordinatorThread = new SourceCoordinatorThread(
                spec,
                failure -> flink.runInCoordinatorThread(() -> {
                    throw failure;
                }));
        coordinatorThread.start();
    }

    @Override
    public void addReader(int reader) {
        registered.add(reader);
        if (registered.size() == flink.currentParallelism()) {
            readerGroup =
                    new SourceReaderRegistry(registered.size(), completed, flink::runInCoordinatorThread, this::send);
            requireNonNull(coordinatorThread).submit(readerGroup);
        }
    }

    @Override
    public void addSplitsBack(List<SourceSplit> none, int reader) {
        registered.remove(reader);
        pending.clear();
        if (readerGroup != null) {
            readerGroup.close();
        }
        readerGroup = null;
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (readerGroup != null) {
            readerGroup.post(new SourceReaderRegistry.FromReader(reader, (ReaderToCoordinatorEvent) event));
        }
    }

    @Override
    public EnumeratorState snapshotState(long checkpoint) throws CheckpointException {
        EnumeratorState state = readerGroup == null ? completed : readerGroup.snapshotState(checkpoint, spec.runId());
        pending.put(checkpoint, state);
        return state;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        completed = pending.getOrDefault(checkpoint, completed);
        pending.headMap(checkpoint, true).clear();
        if (readerGroup != null) {
            readerGroup.post(new SourceReaderRegistry.CheckpointCompleted(checkpoint));
        }
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void close() {
        if (readerGroup != null) {
            readerGroup.close();
        }
        if (coordinatorThread != null) {
            coordinatorThread.close();
        }
    }

    /** Flink unregisters a failed reader before it calls {@link #addSplitsBack}, so the reader may be gone already. */
    private void send(CoordinatorToReaderCommand command, int reader) {
        if (flink.registeredReaders().containsKey(reader)) {
            flink.sendEventToSourceReader(reader, command);
        }
    }
}
