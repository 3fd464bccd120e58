package dev.openrec.stream.run;

import dev.openrec.stores.history.HistoryFile;
import dev.openrec.stream.archive.Archive;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Checkpoint;
import dev.openrec.stream.source.Intake;
import dev.openrec.stream.source.Topics;
import dev.openrec.stream.state.StreamState;
import java.time.Instant;
import java.util.List;

/**
 * Makes what has been read durable, in an order that a crash may cut anywhere: history and rejected records, the note
 * of how far those go, the state with its offsets, the group's offsets, and the mark. The last two rest on history alone, so they need not wait for the state to reach the disk.
 */
final class Checkpointer {
    private final Context context;
    private final Archive archive;
    private final GroupOffsets group;
    private final StreamState state;
    private final Intake intake;
    private final Timer sinceLast;
    private Checkpoint last;
    private Arrivals arrivals = new Arrivals();

    Checkpointer(Context context, Archive archive, Topics topics, StreamState state, Intake intake, Checkpoint last) {
        this.context = context;
        this.archive = archive;
        this.group = new GroupOffsets(topics::commit, context.progress());
        this.state = state;
        this.intake = intake;
        this.last = last;
        this.sinceLast = new Timer(context.clock());
    }

    /** What the next checkpoint puts in the data folder. */
    Arrivals arrivals() {
        return arrivals;
    }

    boolean isDue() {
        return sinceLast.hasPassed(context.policy().checkpointInterval());
    }

    boolean isNeededForMemory(long markedBytes) {
        return state.isFull()
                || markedBytes >= context.policy().shape().memoryBytes() / 2
                || arrivals.rejectedBytes() >= context.policy().shape().memoryBytes() / 4;
    }

    void checkLease() {
        archive.holdLease();
    }

    /** The mark moves only once the stream has caught up: until then, Redis may hold what history does not. */
    void take(Outlet outlet, boolean caughtUp) {
        sinceLast.restart();
        List<HistoryFile> written = archive.append(arrivals);
        written.forEach(state.files()::add);
        Instant now = context.clock().instant();
        last = last.next(
                now,
                caughtUp,
                intake.lag(),
                intake.historyPositions(),
                arrivals.lineCount(),
                arrivals.rejectedByReason(),
                context.vitals().problems());
        archive.record(last);
        Vitals vitals = context.vitals();
        vitals.add(Vitals.Count.HISTORY_FILES_WRITTEN, written.size());
        vitals.add(Vitals.Count.HISTORY_LINES_WRITTEN, arrivals.lineCount());
        // The commit needs the room.
        arrivals = new Arrivals();
        state.commit(intake.positions(), outlet.receiptRevision());
        if (intake.isReading()) {
            group.commit(intake.positions());
        }
        if (caughtUp) {
            archive.moveMark(Instant.ofEpochMilli(outlet.nextRevision()));
        }
        vitals.checkpointed(now);
    }
}
