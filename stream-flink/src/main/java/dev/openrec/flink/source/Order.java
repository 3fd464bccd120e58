package dev.openrec.flink.source;

import dev.openrec.flink.job.Urgency;
import dev.openrec.stores.history.MessageReader;
import dev.openrec.stream.source.Position;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/** From the coordinator to a reader, which does nothing unasked. */
sealed interface Order extends SourceEvent {
    record ReadFile(MessageReader.Opener opener, String name, Urgency urgency) implements Order {}

    /**
     * Given once, when history has been read.
     *
     * @param history how far the data folder has the topics
     * @param fromEarliest for a new state; otherwise from there
     * @param urgency until the first round ends
     */
    record ReadTopics(List<Position> history, boolean fromEarliest, boolean acceptLoss, Urgency urgency)
            implements Order {}

    /** Given only once every reader has read its part of the round. */
    record EndRound(long round) implements Order {}

    /** Read no more. */
    record Halt() implements Order {}

    /** End the input, and with it the job. */
    record Finish() implements Order {}
}
