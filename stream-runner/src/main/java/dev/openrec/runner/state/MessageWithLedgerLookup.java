package dev.openrec.runner.state;

import dev.openrec.core.message.Message;
import dev.openrec.stream.state.WinnerProvenance;
import org.jspecify.annotations.Nullable;

/**
 * A message with its ledger lookup, which a worker thread has done. It is valid until the next commit.
 *
 * @param lookup null unless the message is an event
 */
public record MessageWithLedgerLookup(
        Message message, WinnerProvenance provenance, EventLedger.@Nullable Lookup lookup) {}
