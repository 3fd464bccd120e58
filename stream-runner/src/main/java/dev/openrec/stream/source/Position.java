package dev.openrec.stream.source;

/** The next offset to read. {@code topicId} tells a topic from an earlier one of the same name. */
public record Position(Partition partition, String topicId, long next) {}
