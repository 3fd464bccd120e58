package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.flink.job.JobSpec;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Turns Flink's calls into {@link Crew}s, on Flink's thread, and waits for no store. All the job's tasks restart together,
 * and each time the next crew begins from the last checkpoint that is known to be complete.
 */
final class Coordinator implements SplitEnumerator<SourceSplit, Memory> {
    private final JobSpec spec;
    private final SplitEnumeratorContext<SourceSplit> flink;
    private final Set<Integer> registered = new HashSet<>();
    private final NavigableMap<Long, Memory> pending = new TreeMap<>();
    private Memory completed;
    private @Nullable Conductor conductor;
    private @Nullable Crew crew;

    Coordinator(JobSpec spec, SplitEnumeratorContext<SourceSplit> flink, Memory restored) {
        this.spec = spec;
        this.flink = flink;
        this.completed = restored;
    }

    @Override
    public void start() {
        conductor = Conductor.start(
                spec,
                failure -> flink.runInCoordinatorThread(() -> {
                    throw failure;
                }));
    }

    @Override
    public void addReader(int reader) {
        registered.add(reader);
        if (registered.size() == flink.currentParallelism()) {
            crew = new Crew(registered.size(), completed, flink::runInCoordinatorThread, this::send);
            requireNonNull(conductor).lead(crew);
        }
    }

    @Override
    public void addSplitsBack(List<SourceSplit> none, int reader) {
        registered.remove(reader);
        pending.clear();
        if (crew != null) {
            crew.disband();
        }
        crew = null;
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent report) {
        if (crew != null) {
            crew.post(new Crew.Reported(reader, (Report) report));
        }
    }

    @Override
    public Memory snapshotState(long checkpoint) {
        Memory memory = crew == null ? completed : crew.cut(checkpoint, spec.run());
        pending.put(checkpoint, memory);
        return memory;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        completed = pending.getOrDefault(checkpoint, completed);
        pending.headMap(checkpoint, true).clear();
        if (crew != null) {
            crew.post(new Crew.Completed(checkpoint));
        }
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public void close() {
        if (crew != null) {
            crew.disband();
        }
        if (conductor != null) {
            conductor.close();
        }
    }

    /** A reader that has failed is gone before Flink asks for its splits back. */
    private void send(Order order, int reader) {
        if (flink.registeredReaders().containsKey(reader)) {
            flink.sendEventToSourceReader(reader, order);
        }
    }
}
