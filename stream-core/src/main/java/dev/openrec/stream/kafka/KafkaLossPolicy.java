package dev.openrec.stream.kafka;

/** What to do when Kafka has deleted records that history lacks, or may delete them by compaction. */
public enum KafkaLossPolicy {
    FAIL,
    /** Logs the loss, and reads the records that remain. */
    ACCEPT
}
