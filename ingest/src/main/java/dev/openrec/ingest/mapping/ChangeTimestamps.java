package dev.openrec.ingest.mapping;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What is stored about the changes of a partition, so that later ones are dated correctly after a restart. The components' names are part of a stored format.
 *
 * @param maxMillis the greatest {@code occurredAt} so far
 */
public record ChangeTimestamps(long maxMillis, @Nullable DeleteTimeRange deletes) implements Serializable {}
