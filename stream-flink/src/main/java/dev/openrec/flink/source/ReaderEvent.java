package dev.openrec.flink.source;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.OutageException;
import dev.openrec.stream.kafka.PartitionOffset;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** From a reader to the coordinator. */
sealed interface ReaderEvent extends SourceEvent {
    /** {@code failure} is null if it has been read whole. */
    record FileRead(@Nullable String failure) implements ReaderEvent {}

    /** It has read what its partitions held when it began. */
    record CaughtUp() implements ReaderEvent {}

    /** {@code problems} describes the open transactions that hold its records back. */
    record Lag(long records, List<String> problems) implements ReaderEvent {}

    /** It has halted, and what it had read is sound. */
    record KafkaFailed(String message, List<String> details, boolean isOutage) implements ReaderEvent {
        static KafkaFailed of(OpenrecException e) {
            return new KafkaFailed(String.valueOf(e.getMessage()), e.details(), e instanceof OutageException);
        }

        OpenrecException exception() {
            return isOutage ? new OutageException(message) : new OpenrecException(message, details);
        }
    }

    /**
     * Where it was at a checkpoint's barrier.
     *
     * @param historyOffsets how far the data folder will have its partitions; null before it has begun them
     * @param live whether it had ended a round
     */
    record AtBarrier(
            long checkpoint,
            List<PartitionOffset> stateOffsets,
            @Nullable List<PartitionOffset> historyOffsets,
            long lag,
            boolean live)
            implements ReaderEvent {}
}
