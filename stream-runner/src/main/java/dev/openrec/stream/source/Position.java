package dev.openrec.stream.source;

import java.io.Serializable;

/** The next offset to read. {@code topicId} tells a topic from an earlier one of the same name. */
public record Position(Partition partition, String topicId, long next) implements Serializable {}
