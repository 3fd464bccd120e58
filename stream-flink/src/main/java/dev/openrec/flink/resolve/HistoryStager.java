package dev.openrec.flink.resolve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.flink.job.Incoming;
import dev.openrec.flink.job.JobSpec;
import dev.openrec.flink.job.Parcel;
import dev.openrec.flink.job.ParcelKeys;
import dev.openrec.flink.job.Rounds;
import dev.openrec.flink.job.Staging;
import dev.openrec.stream.archive.Arrivals;
import dev.openrec.stream.archive.Consignment;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Stages lines and rejected records as files, and at each checkpoint leaves a note of them for the coordinator. */
public final class HistoryStager extends AbstractStreamOperator<Parcel>
        implements OneInputStreamOperator<Parcel, Parcel> {
    private static final int LINE_OVERHEAD_BYTES = 24;
    private static final Duration LONGEST_COMMIT = Duration.ofSeconds(20);

    private final JobSpec spec;
    private transient @Nullable Arrivals arrivals;
    private transient @Nullable Consignment staged;
    private transient @Nullable Staging lastNote;
    private transient boolean lastIsComplete;
    private transient long bytes;
    private transient long mostBytes;

    public HistoryStager(JobSpec spec) {
        this.spec = spec;
    }

    @Override
    public void open() {
        mostBytes = JobSpec.bufferBytes(getRuntimeContext());
    }

    @Override
    public void processElement(StreamRecord<Parcel> element) throws IOException {
        Arrivals waiting = begin();
        Incoming incoming = Incoming.in(element.getValue());
        if (incoming instanceof Incoming.Valid valid) {
            byte[] line = requireNonNull(valid.line());
            waiting.add(
                    new Arrivals.Day(
                            ParcelKeys.typeIn(element.getValue().key()), LocalDate.ofEpochDay(valid.epochDay())),
                    line);
            bytes += LINE_OVERHEAD_BYTES + line.length;
        } else {
            waiting.add(((Incoming.Rejected) incoming).record());
        }
        if (bytes + waiting.rejectedBytes() >= mostBytes) {
            stage();
        }
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark) {
        if (watermark.getTimestamp() == Rounds.TOPICS_BEGUN || Rounds.isRound(watermark.getTimestamp())) {
            begin();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext checkpoint) {
        if (arrivals == null) {
            return;
        }
        TaskInfo task = getRuntimeContext().getTaskInfo();
        try {
            lastNote = Staging.of(
                    checkpoint.getCheckpointId(),
                    checkpoint.getCheckpointTimestamp(),
                    task.getIndexOfThisSubtask(),
                    task.getNumberOfParallelSubtasks(),
                    stage());
            lastIsComplete = false;
            lastNote.leaveIn(spec.staging());
        } catch (IOException e) {
            throw unwritable(e);
        }
        staged = Consignment.NONE;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        lastIsComplete = lastNote != null && lastNote.checkpoint() <= checkpoint;
    }

    /** Flink does not wait for a coordinator when a job ends, so this holds the job open for the last commit. */
    @Override
    public void close() throws Exception {
        super.close();
        long deadline = System.nanoTime() + LONGEST_COMMIT.toNanos();
        try {
            while (lastIsComplete
                    && requireNonNull(lastNote).isIn(spec.staging())
                    && System.nanoTime() - deadline < 0) {
                Thread.sleep(20);
            }
        } catch (IOException away) {
            // Then no commit is coming, and the records are read again.
        }
    }

    /** Until the first input, the coordinator may not have the lease, and nothing is written. */
    private Arrivals begin() {
        if (arrivals == null) {
            arrivals = new Arrivals();
            staged = Consignment.NONE;
        }
        return arrivals;
    }

    private Consignment stage() {
        try {
            staged = requireNonNull(staged)
                    .plus(Consignment.of(
                            requireNonNull(arrivals),
                            spec.staging(),
                            spec.request().data()));
        } catch (IOException e) {
            throw unwritable(e);
        }
        arrivals = new Arrivals();
        bytes = 0;
        return staged;
    }

    private OutageException unwritable(IOException cause) {
        return new OutageException("Cannot write to " + spec.request().data().root(), cause);
    }
}
