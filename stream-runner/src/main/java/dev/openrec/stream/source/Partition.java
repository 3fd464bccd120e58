package dev.openrec.stream.source;

/** One partition of a topic. */
public record Partition(String topic, int number) {
    /** As Kafka's own tools write it. */
    @Override
    public String toString() {
        return topic + "-" + number;
    }
}
