package dev.openrec.stream.source;

import java.io.Serializable;

/** One partition of a topic. */
public record Partition(String topic, int number) implements Serializable {
    /** As Kafka's own tools write it. */
    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
