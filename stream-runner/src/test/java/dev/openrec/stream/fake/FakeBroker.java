package dev.openrec.stream.fake;

import dev.openrec.core.OutageException;
import dev.openrec.core.message.EntityType;
import dev.openrec.stream.source.Partition;
import dev.openrec.stream.source.Position;
import dev.openrec.stream.source.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Kafka, in memory. Each topic is named for its type, and a poll returns a few records from here and there. */
public final class FakeBroker {
    public final Map<Partition, Long> committed = new HashMap<>();
    private final Map<Partition, List<Topics.Delivery>> logs = new LinkedHashMap<>();
    private final Map<Partition, Long> starts = new HashMap<>();
    private final Faults faults;
    private final Random random;

    public FakeBroker(Faults faults, Random random) {
        this.faults = faults;
        this.random = random;
        EntityType.ALL.forEach(this::addPartition);
    }

    public void addPartition(EntityType type) {
        logs.put(new Partition(type.toString(), partitionsOf(type)), new ArrayList<>());
    }

    public int partitionsOf(EntityType type) {
        return (int) logs.keySet().stream()
                .filter(partition -> partition.topic().equals(type.toString()))
                .count();
    }

    public Topics.Delivery send(EntityType type, int number, long timestampMillis, byte[] value) {
        Partition partition = new Partition(type.toString(), number);
        Topics.Delivery record =
                new Topics.Delivery(partition, logs.get(partition).size(), type, timestampMillis, value);
        logs.get(partition).add(record);
        return record;
    }

    public void deleteBefore(Partition partition, long offset) {
        starts.merge(partition, offset, Math::max);
    }

    public Topics connect() {
        return new Connection();
    }

    private final class Connection implements Topics {
        private final Map<Partition, Long> positions = new LinkedHashMap<>();

        @Override
        public List<Range> ranges() {
            faults.at("ranges");
            return logs.entrySet().stream()
                    .map(log -> new Range(
                            log.getKey(),
                            "id",
                            starts.getOrDefault(log.getKey(), 0L),
                            log.getValue().size()))
                    .toList();
        }

        @Override
        public void assign(Collection<Position> assigned) {
            positions.clear();
            assigned.forEach(position -> positions.put(position.partition(), position.next()));
        }

        @Override
        public Poll poll(Duration wait) {
            faults.at("poll");
            Poll poll = new Poll(new ArrayList<>(), new HashMap<>());
            positions.forEach((partition, next) -> {
                List<Delivery> log = logs.get(partition);
                if (next < starts.getOrDefault(partition, 0L) || next > log.size()) {
                    throw new OutageException("out of range");
                }
                int end = (int) Math.min(log.size(), next + random.nextInt(4));
                if (end > next) {
                    poll.deliveries().addAll(log.subList(next.intValue(), end));
                    poll.next().put(partition, (long) end);
                }
            });
            positions.putAll(poll.next());
            return poll;
        }

        @Override
        public void commit(Collection<Position> offsets) {
            faults.at("before offsets");
            offsets.forEach(position -> committed.put(position.partition(), position.next()));
            faults.at("after offsets");
        }

        @Override
        public void close() {}
    }
}
