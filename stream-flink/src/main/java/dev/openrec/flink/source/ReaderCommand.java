package dev.openrec.flink.source;

import dev.openrec.history.log.RawMessageReader;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.kafka.PartitionOffset;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/** From the coordinator to a reader, which does nothing unasked. */
sealed interface ReaderCommand extends SourceEvent {
    record ReadFile(RawMessageReader.Opener opener, String name, FlushPriority priority) implements ReaderCommand {}

    /**
     * Given once, when history has been read.
     *
     * @param historyOffsets how far the data folder has the topics
     * @param fromEarliest for a new state; otherwise from there
     * @param priority until the first round ends
     */
    record ReadTopics(
            List<PartitionOffset> historyOffsets, boolean fromEarliest, boolean acceptLoss, FlushPriority priority)
            implements ReaderCommand {}

    /** Given only once every reader has read its part of the round. */
    record EndEpoch(long epoch) implements ReaderCommand {}

    /** Read no more. */
    record Halt() implements ReaderCommand {}

    /** End the input, and with it the job. */
    record Finish() implements ReaderCommand {}
}
