package dev.openrec.flink.resolve;

import static java.util.Objects.requireNonNull;

import dev.openrec.core.OutageException;
import dev.openrec.flink.job.FlinkJobSpec;
import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.FlinkRecordKeys;
import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.flink.job.ParsedSourceRecord;
import dev.openrec.flink.job.SubtaskCommittable;
import dev.openrec.stream.folder.HistoryWriteBuffer;
import dev.openrec.stream.folder.PendingHistoryFiles;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes history lines and rejected records to staged files. At each checkpoint it records the files in a {@link
 * SubtaskCommittable}, which the coordinator commits.
 */
public final class HistoryStagingOperator extends AbstractStreamOperator<FlinkKeyedRecord>
        implements OneInputStreamOperator<FlinkKeyedRecord, FlinkKeyedRecord> {
    private static final int LINE_OVERHEAD_BYTES = 24;
    private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(20);

    private final FlinkJobSpec spec;
    private transient @Nullable HistoryWriteBuffer buffer;
    private transient @Nullable PendingHistoryFiles staged;
    private transient @Nullable SubtaskCommittable lastCommittable;
    private transient boolean lastCheckpointCompleted;
    private transient long bytes;
    private transient long maxBytes;

    public HistoryStagingOperator(FlinkJobSpec spec) {
        this.spec = spec;
    }

    @Override
    public void open() {
        maxBytes = spec.bufferBytes(getRuntimeContext());
    }

    @Override
    public void processElement(StreamRecord<FlinkKeyedRecord> element) throws IOException {
        HistoryWriteBuffer waiting = begin();
        ParsedSourceRecord incoming = ParsedSourceRecord.decode(element.getValue());
        if (incoming instanceof ParsedSourceRecord.Valid valid) {
            byte[] line = requireNonNull(valid.line());
            waiting.add(
                    new HistoryWriteBuffer.DayPartition(
                            FlinkRecordKeys.typeIn(element.getValue().key()), LocalDate.ofEpochDay(valid.epochDay())),
                    line);
            bytes += LINE_OVERHEAD_BYTES + line.length;
        } else {
            waiting.add(((ParsedSourceRecord.Rejected) incoming).record());
        }
        if (bytes + waiting.rejectedBytes() >= maxBytes) {
            stage();
        }
    }

    @Override
    public void processWatermark(org.apache.flink.streaming.api.watermark.Watermark watermark) {
        if (watermark.getTimestamp() == InputEpochWatermarks.TOPICS_BEGUN
                || InputEpochWatermarks.isEpoch(watermark.getTimestamp())) {
            begin();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext checkpoint) {
        if (buffer == null) {
            return;
        }
        TaskInfo task = getRuntimeContext().getTaskInfo();
        try {
            lastCommittable = SubtaskCommittable.of(
                    checkpoint.getCheckpointId(),
                    checkpoint.getCheckpointTimestamp(),
                    task.getIndexOfThisSubtask(),
                    task.getNumberOfParallelSubtasks(),
                    stage());
            lastCheckpointCompleted = false;
            lastCommittable.writeTo(spec.staging());
        } catch (IOException e) {
            throw unwritable(e);
        }
        staged = PendingHistoryFiles.NONE;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        lastCheckpointCompleted = lastCommittable != null && lastCommittable.checkpoint() <= checkpoint;
    }

    /** Flink does not wait for a coordinator when a job ends, so this holds the job open for the last commit. */
    @Override
    public void close() throws Exception {
        super.close();
        long deadline = System.nanoTime() + COMMIT_TIMEOUT.toNanos();
        try {
            while (lastCheckpointCompleted
                    && requireNonNull(lastCommittable).existsIn(spec.staging())
                    && System.nanoTime() - deadline < 0) {
                Thread.sleep(20);
            }
        } catch (IOException unreachable) {
            // The data folder is unreachable, so no commit will come. The next job reads the records again.
        }
    }

    /** Starts buffering. Before the first input the coordinator may not hold the lease, so nothing is written. */
    private HistoryWriteBuffer begin() {
        if (buffer == null) {
            buffer = new HistoryWriteBuffer();
            staged = PendingHistoryFiles.NONE;
        }
        return buffer;
    }

    private PendingHistoryFiles stage() {
        try {
            staged = requireNonNull(staged)
                    .plus(PendingHistoryFiles.stage(
                            requireNonNull(buffer),
                            spec.staging(),
                            spec.request().data()));
        } catch (IOException e) {
            throw unwritable(e);
        }
        buffer = new HistoryWriteBuffer();
        bytes = 0;
        return staged;
    }

    private OutageException unwritable(IOException cause) {
        return new OutageException("Cannot write to " + spec.request().data().root(), cause);
    }
}
