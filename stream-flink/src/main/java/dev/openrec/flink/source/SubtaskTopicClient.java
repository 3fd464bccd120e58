package dev.openrec.flink.source;

import dev.openrec.stream.kafka.KafkaPartition;
import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.kafka.TopicClient;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** One reader's partitions of the topics. */
final class SubtaskTopicClient implements TopicClient {
    private final TopicClient all;
    private final int reader;
    private final int readers;
    private boolean assigned;

    SubtaskTopicClient(TopicClient all, int reader, int readers) {
        this.all = all;
        this.reader = reader;
        this.readers = readers;
    }

    static int readerOf(KafkaPartition partition, int readers) {
        return Math.floorMod((long) partition.topic().hashCode() + partition.number(), readers);
    }

    static List<PartitionOffset> assignedTo(List<PartitionOffset> positions, int reader, int readers) {
        return positions.stream()
                .filter(position -> readerOf(position.partition(), readers) == reader)
                .toList();
    }

    @Override
    public List<OffsetRange> ranges() {
        return all.ranges().stream()
                .filter(range -> readerOf(range.partition(), readers) == reader)
                .toList();
    }

    @Override
    public Map<KafkaPartition, EpochOffset> divergences(Collection<PartitionOffset> positions) {
        return all.divergences(positions);
    }

    @Override
    public void assign(Collection<PartitionOffset> positions) {
        all.assign(positions);
        assigned = !positions.isEmpty();
    }

    /** There may be more readers than partitions. */
    @Override
    public PollResult poll(Duration wait) {
        return assigned ? all.poll(wait) : new PollResult(List.of(), Map.of());
    }

    @Override
    public void commit(Collection<PartitionOffset> positions) {
        all.commit(positions);
    }

    @Override
    public void close() {
        all.close();
    }
}
