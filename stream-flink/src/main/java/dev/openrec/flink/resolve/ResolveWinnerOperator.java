package dev.openrec.flink.resolve;

import dev.openrec.flink.job.FlinkKeyedRecord;
import dev.openrec.flink.job.InputEpochWatermarks;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.watermark.Watermark;

/** Runs a {@link ResolveWinnerFunction}, whose state it can leave out of checkpoints. */
public final class ResolveWinnerOperator extends KeyedProcessOperator<String, FlinkKeyedRecord, FlinkKeyedRecord> {
    private transient boolean stateDiscarded;

    public ResolveWinnerOperator() {
        super(new ResolveWinnerFunction());
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        stateDiscarded |= watermark.getTimestamp() == InputEpochWatermarks.DISCARD_STATE;
        super.processWatermark(watermark);
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpoint, long timestamp, CheckpointOptions options, CheckpointStreamFactory storage)
            throws Exception {
        return stateDiscarded
                ? new OperatorSnapshotFutures()
                : super.snapshotState(checkpoint, timestamp, options, storage);
    }
}
