package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.flink.job.CoordinatorHost;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.SubtaskCommittable;
import dev.openrec.history.folder.JobWorkspace;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.serving.redis.CommitMarker;
import dev.openrec.serving.redis.RedisServingStore;
import dev.openrec.stream.folder.LeasedDataFolder;
import dev.openrec.stream.folder.PendingFiles;
import dev.openrec.stream.folder.StreamCheckpoint;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.metrics.StreamMetrics;
import dev.openrec.stream.recovery.GroupOffsetCommitter;
import dev.openrec.stream.runtime.StreamContext;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Follows each complete checkpoint up, in an order that a crash may cut anywhere: the receipt in Redis, history and
 * rejected records, the note of how far those go, the group's offsets, and the mark.
 */
final class FlinkCheckpointCommitter {
    /** What a call came to. */
    enum Outcome {
        NOTHING_TO_COMMIT,
        COMMITTED,
        /** The readers had halted, so the data folder has all that they read. */
        ALL_COMMITTED,
        /** And the checkpoint names every file that was made of it, so a restore reads none again. */
        ALL_IN_STATE
    }

    private final CoordinatorHost host;
    private final SourceReaderGroup readerGroup;
    private final RedisServingStore serving;
    private final GroupOffsetCommitter group;
    private final JobWorkspace staging;
    private final long firstRevision;
    private final NavigableMap<Long, SourceReaderGroup.CheckpointStarted> started = new TreeMap<>();
    private final NavigableMap<Long, Map<Integer, ReaderEvent.AtBarrier>> barriers = new TreeMap<>();
    private StreamCheckpoint last;
    private CommitMarker marker;
    private long completed;

    FlinkCheckpointCommitter(
            FlinkJobSpec spec,
            CoordinatorHost host,
            SourceReaderGroup readerGroup,
            RedisServingStore serving,
            GroupOffsetCommitter group,
            StreamCheckpoint last,
            CommitMarker first) {
        this.host = host;
        this.readerGroup = readerGroup;
        this.serving = serving;
        this.group = group;
        this.staging = spec.staging();
        this.firstRevision = first.revision();
        this.last = last;
        this.marker = first;
    }

    /**
     * Shuts any earlier writer out, and drops what earlier tasks had staged. The first round may be published before any
     * checkpoint, so a new data folder is given one now, and a mark: they show whose those snapshots are.
     */
    void begin() {
        try {
            staging.staging().deleteRecursively();
        } catch (IOException e) {
            throw stagingOutage(e);
        }
        writeMarker(marker);
        if (last.equals(StreamCheckpoint.NONE)) {
            last = last.next(host.context().clock().instant(), false, 0, List.of(), 0, Map.of(), List.of());
            host.folder().writeCheckpoint(last);
        }
        if (host.folder().durableWatermark().isEmpty()) {
            host.folder().advanceWatermark(Instant.ofEpochMilli(firstRevision));
        }
        readerGroup.begin(marker.revision(), marker.complete());
    }

    List<PartitionOffset> historyOffsets() {
        return last.positions();
    }

    boolean needsFullRepublish() {
        return !marker.complete();
    }

    CommitMarker.EpochFence fence() {
        return requireNonNull(marker.epochFence());
    }

    void advanceFence(CommitMarker.EpochFence gate) {
        writeMarker(marker.withEpochFence(gate));
    }

    void handle(SourceReaderGroup.Notification signal) {
        if (signal instanceof SourceReaderGroup.CheckpointStarted cut) {
            started.put(cut.checkpoint(), cut);
        } else if (signal instanceof SourceReaderGroup.CheckpointCompleted done
                && started.containsKey(done.checkpoint())) {
            completed = Math.max(completed, done.checkpoint());
        } else if (signal instanceof SourceReaderGroup.FromReader reported
                && reported.event() instanceof ReaderEvent.AtBarrier at) {
            barriers.computeIfAbsent(at.checkpoint(), absent -> new HashMap<>()).put(reported.reader(), at);
        }
    }

    Outcome commitCompletedCheckpoint() {
        SourceReaderGroup.CheckpointStarted cut = started.get(completed);
        Map<Integer, ReaderEvent.AtBarrier> readers = barriers.getOrDefault(completed, Map.of());
        if (cut == null || readers.size() < readerGroup.size()) {
            return Outcome.NOTHING_TO_COMMIT;
        }
        started.headMap(completed, true).clear();
        barriers.headMap(completed, true).clear();
        try {
            boolean noFiles = commit(cut, readers).isEmpty();
            return !cut.halted() ? Outcome.COMMITTED : noFiles ? Outcome.ALL_IN_STATE : Outcome.ALL_COMMITTED;
        } catch (IOException e) {
            throw stagingOutage(e);
        }
    }

    private List<HistoryFile> commit(
            SourceReaderGroup.CheckpointStarted cut, Map<Integer, ReaderEvent.AtBarrier> readers) throws IOException {
        LeasedDataFolder archive = host.folder();
        archive.holdLease();
        writeMarker(CommitMarker.of(cut.state().markerRevision(), cut.state().redisComplete(), marker.settings())
                .withEpochFence(fence()));

        boolean live = readers.values().stream().allMatch(ReaderEvent.AtBarrier::live);
        // Until then a stager may have left no note, which cannot be told from one that is out of sight.
        boolean allBegun = readers.values().stream().allMatch(at -> at.historyOffsets() != null);
        List<SubtaskCommittable> notes = SubtaskCommittable.upTo(cut.checkpoint(), staging);
        List<SubtaskCommittable> ofThisOne = notes.stream()
                .filter(note -> note.checkpoint() == cut.checkpoint())
                .toList();
        if (allBegun
                && (ofThisOne.isEmpty() || ofThisOne.size() < ofThisOne.get(0).tasks())) {
            throw new OpenrecException(
                    "The job manager cannot see what the task managers have staged in " + staging.staging()
                            + ". The data folder must be on HDFS, or mounted at the same path on all of them.");
        }
        PendingFiles arrivals =
                notes.stream().map(SubtaskCommittable::files).reduce(PendingFiles.NONE, PendingFiles::plus);
        List<HistoryFile> written = archive.publish(arrivals);
        written.forEach(readerGroup.files()::add);

        List<PartitionOffset> kept = allBegun
                ? readers.values().stream()
                        .flatMap(at -> requireNonNull(at.historyOffsets()).stream())
                        .toList()
                : last.positions();
        StreamContext context = host.context();
        Instant now = context.clock().instant();
        last = last.next(
                now,
                live,
                readers.values().stream().mapToLong(ReaderEvent.AtBarrier::lag).sum(),
                kept,
                arrivals.lines(),
                arrivals.rejectedByReason(),
                context.metrics().problems());
        archive.writeCheckpoint(last);
        if (allBegun) {
            group.commit(readers.values().stream()
                    .flatMap(at -> at.stateOffsets().stream())
                    .toList());
        }
        // Until the first round has ended, Redis may hold what history does not.
        if (live) {
            archive.advanceWatermark(Instant.ofEpochMilli(
                    Math.max(firstRevision, ofThisOne.get(0).atMillis())));
        }
        for (SubtaskCommittable note : notes) {
            note.removeFrom(staging);
        }
        context.metrics().add(StreamMetrics.Counter.HISTORY_FILES_WRITTEN, written.size());
        context.metrics().add(StreamMetrics.Counter.HISTORY_LINES_WRITTEN, arrivals.lines());
        context.metrics().recordCheckpoint(now);
        return written;
    }

    /** A batch job that makes Redis refuse it is seen to by its token, which the gate still lacks. */
    private void writeMarker(CommitMarker next) {
        while (!serving.write(List.of(), next)) {}
        marker = next;
    }

    private OutageException stagingOutage(IOException cause) {
        return new OutageException("Cannot write to " + staging.staging(), cause);
    }
}
