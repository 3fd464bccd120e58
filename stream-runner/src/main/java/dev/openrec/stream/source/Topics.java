package dev.openrec.stream.source;

import dev.openrec.core.message.Arrival;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Rejection;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The user, item and event topics. After any failure, a new instance is needed. */
public interface Topics extends AutoCloseable {
    /** What a partition holds: {@code start} is its first offset, and {@code end} follows its last committed one. */
    record Range(Partition partition, String topicId, long start, long end) {
        /** Whether reading can go on from there. */
        boolean holds(Position position) {
            return position.topicId().equals(topicId) && start <= position.next() && position.next() <= end;
        }
    }

    /** One record. Its key and headers are not used. */
    record Delivery(Partition partition, long offset, EntityType type, long timestampMillis, byte @Nullable [] value) {
        /** Returns the message that history gets for this record. */
        public Message decode(Instant now) throws Rejection {
            return Arrival.read(value, type, timestampMillis, offset, now);
        }
    }

    /** {@code next} can move without a delivery, over transaction markers and aborted records. */
    record Poll(List<Delivery> deliveries, Map<Partition, Long> next) {}

    /** Every partition, as it is now. Fails if a topic does not exist. */
    List<Range> ranges();

    /** Reads from these positions from now on. */
    void assign(Collection<Position> positions);

    /** Throws {@link OutageException} if a position is no longer in its partition. */
    Poll poll(Duration wait);

    /** Tells the consumer group, for the sake of lag tools. Nothing is ever read back from it. */
    void commit(Collection<Position> positions);

    @Override
    void close();
}
