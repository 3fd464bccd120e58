package dev.openrec.ingest.mapping;

import dev.openrec.core.message.Message;
import org.jspecify.annotations.Nullable;

/**
 * One result of a mapping.
 *
 * @param rowHash the hash in the event's id, if the id was generated for a record of a file; otherwise null
 */
public record MappedMessage(Message message, @Nullable String rowHash) {}
