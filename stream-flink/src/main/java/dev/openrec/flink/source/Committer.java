package dev.openrec.flink.source;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.flink.job.Host;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Staging;
import dev.openrec.stores.folder.Workspace;
import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stores.redis.Receipt;
import dev.openrec.stores.redis.RedisServingStore;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.archive.Consignment;
import dev.openrec.stream.archive.FolderArchive;
import dev.openrec.stream.run.Context;
import dev.openrec.stream.run.GroupOffsets;
import dev.openrec.stream.run.Vitals;
import dev.openrec.stream.source.Position;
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
final class Committer {
    /** What a call came to. */
    enum Outcome {
        NOTHING_TO_COMMIT,
        COMMITTED,
        /** The readers had halted, so the data folder has all that they read. */
        ALL_COMMITTED,
        /** And the checkpoint names every file that was made of it, so a restore reads none again. */
        ALL_REMEMBERED
    }

    private final Host host;
    private final Crew crew;
    private final RedisServingStore serving;
    private final GroupOffsets group;
    private final Workspace staging;
    private final long firstRevision;
    private final NavigableMap<Long, Crew.Cut> cuts = new TreeMap<>();
    private final NavigableMap<Long, Map<Integer, Report.AtBarrier>> barriers = new TreeMap<>();
    private Checkpoint last;
    private Receipt receipt;
    private long completed;

    Committer(
            JobSpec spec,
            Host host,
            Crew crew,
            RedisServingStore serving,
            GroupOffsets group,
            Checkpoint last,
            Receipt first) {
        this.host = host;
        this.crew = crew;
        this.serving = serving;
        this.group = group;
        this.staging = spec.staging();
        this.firstRevision = first.revision();
        this.last = last;
        this.receipt = first;
    }

    /**
     * Shuts any earlier writer out, and drops what earlier tasks had staged. The first round may be published before any
     * checkpoint, so a new data folder is given one now, and a mark: they show whose those snapshots are.
     */
    void begin() {
        try {
            staging.staging().deleteAll();
        } catch (IOException e) {
            throw unusable(e);
        }
        leave(receipt);
        if (last.equals(Checkpoint.NONE)) {
            last = last.next(host.context().clock().instant(), false, 0, List.of(), 0, Map.of(), List.of());
            host.archive().record(last);
        }
        if (host.archive().mark().isEmpty()) {
            host.archive().moveMark(Instant.ofEpochMilli(firstRevision));
        }
        crew.begin(receipt.revision(), receipt.complete());
    }

    List<Position> positions() {
        return last.positions();
    }

    boolean owesEverything() {
        return !receipt.complete();
    }

    Receipt.Gate gate() {
        return requireNonNull(receipt.gate());
    }

    void moveGate(Receipt.Gate gate) {
        leave(receipt.behind(gate));
    }

    void take(Crew.Signal signal) {
        if (signal instanceof Crew.Cut cut) {
            cuts.put(cut.checkpoint(), cut);
        } else if (signal instanceof Crew.Completed done && cuts.containsKey(done.checkpoint())) {
            completed = Math.max(completed, done.checkpoint());
        } else if (signal instanceof Crew.Reported reported && reported.report() instanceof Report.AtBarrier at) {
            barriers.computeIfAbsent(at.checkpoint(), absent -> new HashMap<>()).put(reported.reader(), at);
        }
    }

    Outcome commitWhatIsComplete() {
        Crew.Cut cut = cuts.get(completed);
        Map<Integer, Report.AtBarrier> readers = barriers.getOrDefault(completed, Map.of());
        if (cut == null || readers.size() < crew.size()) {
            return Outcome.NOTHING_TO_COMMIT;
        }
        cuts.headMap(completed, true).clear();
        barriers.headMap(completed, true).clear();
        try {
            boolean noFiles = commit(cut, readers).isEmpty();
            return !cut.halted() ? Outcome.COMMITTED : noFiles ? Outcome.ALL_REMEMBERED : Outcome.ALL_COMMITTED;
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    private List<HistoryFile> commit(Crew.Cut cut, Map<Integer, Report.AtBarrier> readers) throws IOException {
        FolderArchive archive = host.archive();
        archive.holdLease();
        leave(Receipt.of(cut.memory().receiptRevision(), cut.memory().complete(), receipt.settings())
                .behind(gate()));

        boolean live = readers.values().stream().allMatch(Report.AtBarrier::live);
        // Until then a stager may have left no note, which cannot be told from one that is out of sight.
        boolean allBegun = readers.values().stream().allMatch(at -> at.history() != null);
        List<Staging> notes = Staging.upTo(cut.checkpoint(), staging);
        List<Staging> ofThisOne = notes.stream()
                .filter(note -> note.checkpoint() == cut.checkpoint())
                .toList();
        if (allBegun
                && (ofThisOne.isEmpty() || ofThisOne.size() < ofThisOne.get(0).tasks())) {
            throw new OpenrecException(
                    "The job manager cannot see what the task managers have staged in " + staging.staging()
                            + ". The data folder must be on HDFS, or mounted at the same path on all of them.");
        }
        Consignment arrivals = notes.stream().map(Staging::files).reduce(Consignment.NONE, Consignment::plus);
        List<HistoryFile> written = archive.publish(arrivals);
        written.forEach(crew.files()::add);

        List<Position> kept = allBegun
                ? readers.values().stream()
                        .flatMap(at -> requireNonNull(at.history()).stream())
                        .toList()
                : last.positions();
        Context context = host.context();
        Instant now = context.clock().instant();
        last = last.next(
                now,
                live,
                readers.values().stream().mapToLong(Report.AtBarrier::lag).sum(),
                kept,
                arrivals.lines(),
                arrivals.rejectedByReason(),
                context.vitals().problems());
        archive.record(last);
        if (allBegun) {
            group.commit(
                    readers.values().stream().flatMap(at -> at.read().stream()).toList());
        }
        // Until the first round has ended, Redis may hold what history does not.
        if (live) {
            archive.moveMark(Instant.ofEpochMilli(
                    Math.max(firstRevision, ofThisOne.get(0).atMillis())));
        }
        for (Staging note : notes) {
            note.removeFrom(staging);
        }
        context.vitals().add(Vitals.Count.HISTORY_FILES_WRITTEN, written.size());
        context.vitals().add(Vitals.Count.HISTORY_LINES_WRITTEN, arrivals.lines());
        context.vitals().checkpointed(now);
        return written;
    }

    /** A batch job that makes Redis refuse it is seen to by its token, which the gate still lacks. */
    private void leave(Receipt next) {
        while (!serving.write(List.of(), next)) {}
        receipt = next;
    }

    private OutageException unusable(IOException cause) {
        return new OutageException("Cannot write to " + staging.staging(), cause);
    }
}
