package dev.openrec.stream.state;

import dev.openrec.core.message.Message;
import dev.openrec.stream.records.Standing;
import org.jspecify.annotations.Nullable;

/**
 * A message, with as much of its work done as any thread can do. It is good until the next commit.
 *
 * @param lookup null unless it is an event
 */
public record Arrived(Message message, Standing standing, EventLedger.@Nullable Lookup lookup) {}
