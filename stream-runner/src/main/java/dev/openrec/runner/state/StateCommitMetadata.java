package dev.openrec.runner.state;

import dev.openrec.stream.kafka.PartitionOffset;
import java.util.List;

/**
 * Describes a commit of the state. It is stored as JSON, so the components' names are fixed.
 *
 * @param layout the settings that decide which cells and rows the state keeps
 * @param positions the Kafka offsets that the state has read up to
 * @param receiptRevision the revision of the last commit marker that was written to Redis before the commit
 * @param newestCounted the time of the latest event that has ever been counted
 */
public record StateCommitMetadata(
        int format, String layout, List<PartitionOffset> positions, long receiptRevision, long newestCounted) {}
