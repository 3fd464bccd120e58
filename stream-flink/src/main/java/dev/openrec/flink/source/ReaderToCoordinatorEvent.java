package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stream.kafka.PartitionOffset;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** An event that a source reader sends to the coordinator. */
sealed interface ReaderToCoordinatorEvent extends SourceEvent {
    /** The reader is done with its history file or seed bucket. {@code failure} is null if all of it was read. */
    record FileRead(@Nullable String failure) implements ReaderToCoordinatorEvent {}

    /** The reader has reached the end offsets that its partitions had when it began. */
    record CaughtUp() implements ReaderToCoordinatorEvent {}

    /** The reader has told the operators to discard their state. */
    record StateDiscarded() implements ReaderToCoordinatorEvent {}

    /** {@code problems} describes the open transactions that hold back the reader's partitions. */
    record Lag(long records, List<String> problems) implements ReaderToCoordinatorEvent {}

    /** The reader has stopped because Kafka failed. The records that it has read can still be committed. */
    record KafkaFailed(String message, List<String> details, boolean isOutage) implements ReaderToCoordinatorEvent {
        static KafkaFailed of(OpenrecException e) {
            return new KafkaFailed(String.valueOf(e.getMessage()), e.details(), e instanceof OutageException);
        }

        OpenrecException exception() {
            return isOutage ? new OutageException(message) : new OpenrecException(message, details);
        }
    }

    /**
     * The reader's offsets when it emitted a checkpoint's barrier.
     *
     * @param historyOffsets how far history will cover the reader's partitions once the checkpoint is committed; null
     *     if the reader has not started to read Kafka
     * @param live whether the first input epoch had ended
     */
    record AtBarrier(
            long checkpoint,
            List<PartitionOffset> stateOffsets,
            @Nullable List<PartitionOffset> historyOffsets,
            long lag,
            boolean live,
            long newestExpiredEvent)
            implements ReaderToCoordinatorEvent {}
}
