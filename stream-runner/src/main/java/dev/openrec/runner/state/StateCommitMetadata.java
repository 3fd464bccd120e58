package dev.openrec.runner.state;

import dev.openrec.stream.kafka.PartitionOffset;
import dev.openrec.stream.state.StateStore;
import java.util.List;

/**
 * What a commit of the state stands for.
 *
 * @param layout whatever decides which cells and rows the state keeps
 * @param receiptRevision that of the last receipt that the state had left in Redis
 * @param newestCounted the time of the latest event that has ever been counted
 */
public record StateCommitMetadata(
        int format, String layout, List<PartitionOffset> positions, long receiptRevision, long newestCounted) {
    /** Of the whole state. */
    static final int FORMAT = StateStore.FORMAT;
}
