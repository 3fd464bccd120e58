package dev.openrec.runner.state;

import dev.openrec.core.message.Message;
import dev.openrec.stream.state.WinnerProvenance;
import org.jspecify.annotations.Nullable;

/**
 * A message, with as much of its work done as any thread can do. It is good until the next commit.
 *
 * @param lookup null unless it is an event
 */
public record PreparedMessage(Message message, WinnerProvenance provenance, EventLedger.@Nullable Lookup lookup) {}
