package dev.openrec.stream.kafka;

import java.io.Serializable;

/** One partition of a topic. */
public record KafkaPartition(String topic, int number) implements Serializable {
    /** As Kafka's own tools write it. */
    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
