package dev.openrec.flink.source;

import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** One reader's partitions of the topics. */
final class Share implements Topics {
    private final Topics all;
    private final int reader;
    private final int readers;
    private boolean assigned;

    Share(Topics all, int reader, int readers) {
        this.all = all;
        this.reader = reader;
        this.readers = readers;
    }

    static int readerOf(Partition partition, int readers) {
        return Math.floorMod((long) partition.topic().hashCode() + partition.number(), readers);
    }

    static List<Position> of(List<Position> positions, int reader, int readers) {
        return positions.stream()
                .filter(position -> readerOf(position.partition(), readers) == reader)
                .toList();
    }

    @Override
    public List<Range> ranges() {
        return all.ranges().stream()
                .filter(range -> readerOf(range.partition(), readers) == reader)
                .toList();
    }

    @Override
    public Map<Partition, EpochOffset> divergences(Collection<Position> positions) {
        return all.divergences(positions);
    }

    @Override
    public void assign(Collection<Position> positions) {
        all.assign(positions);
        assigned = !positions.isEmpty();
    }

    /** There may be more readers than partitions. */
    @Override
    public Poll poll(Duration wait) {
        return assigned ? all.poll(wait) : new Poll(List.of(), Map.of());
    }

    @Override
    public void commit(Collection<Position> positions) {
        all.commit(positions);
    }

    @Override
    public void close() {
        all.close();
    }
}
