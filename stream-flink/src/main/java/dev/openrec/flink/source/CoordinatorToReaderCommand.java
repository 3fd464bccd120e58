package dev.openrec.flink.source;

import dev.openrec.flink.job.InputEpochWatermarks;
import dev.openrec.history.log.RawHistoryMessageReader;
import dev.openrec.stream.flush.FlushPriority;
import dev.openrec.stream.kafka.KafkaLossPolicy;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.seed.StateSeedBucket;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/** A command from the coordinator to a source reader. A reader reads nothing without one. */
sealed interface CoordinatorToReaderCommand extends SourceEvent {
    /** {@code newestCounted} is that of the whole seed. */
    record LoadBucket(StateSeedBucket bucket, long newestCounted) implements CoordinatorToReaderCommand {}

    /** With the priority {@code LIVE}, a line's HBase row is written even if the state already has the line. */
    record ReadFile(RawHistoryMessageReader.Opener opener, String name, FlushPriority priority)
            implements CoordinatorToReaderCommand {}

    /**
     * Starts reading Kafka. It is sent once, after history has been read.
     *
     * @param historyOffsets how far history covers the topics
     * @param fromEarliest true if history may lack records before {@code historyOffsets}, where the reader otherwise starts
     * @param priority applies to the records that are read before the first input epoch ends
     */
    record ReadTopics(
            List<PartitionOffset> historyOffsets, boolean fromEarliest, KafkaLossPolicy onLoss, FlushPriority priority)
            implements CoordinatorToReaderCommand {}

    /** Makes the reader emit the epoch as its watermark. It is sent once all readers have read the epoch's input. */
    record EndEpoch(long epoch) implements CoordinatorToReaderCommand {}

    /** Makes the reader emit {@link InputEpochWatermarks#DISCARD_STATE}. It is the only command of its attempt. */
    record DiscardState() implements CoordinatorToReaderCommand {}

    /** Stops reading, but leaves the job running so that it can take a last checkpoint. */
    record Halt() implements CoordinatorToReaderCommand {}

    /** Ends the input, which ends the job. */
    record Finish() implements CoordinatorToReaderCommand {}
}
