package dev.openrec.stream.listener;

/** Whether the stream is behind Kafka. While it is, publishing gets less of the stream's time. */
public enum KafkaBacklog {
    NONE,
    RECORDS_WAITING
}
