package dev.openrec.stream.kafka;

import java.io.Serializable;

/** One partition of a topic. */
public record KafkaPartition(String topic, int number) implements Serializable {
    /** Formats the partition as Kafka's own tools do. */
    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
