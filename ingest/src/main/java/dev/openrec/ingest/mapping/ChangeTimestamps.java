package dev.openrec.ingest.mapping;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The checkpointed state of a partition's {@link ChangeTimestampAssigner}. It lets the assigner continue after a restart. The components' names are part of a stored format.
 *
 * @param maxMillis the greatest {@code occurredAt} so far
 */
public record ChangeTimestamps(long maxMillis, @Nullable DeleteTimeRange deletes) implements Serializable {}
