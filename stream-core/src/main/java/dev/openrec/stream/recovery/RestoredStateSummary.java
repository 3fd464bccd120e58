package dev.openrec.stream.recovery;

import dev.openrec.core.feature.Catalog;
import dev.openrec.stream.folder.KnownHistoryFiles;
import dev.openrec.stream.kafka.PartitionOffset;
import java.util.List;

/**
 * What {@link StartupChecks} needs to know about the state that an engine has restored from its last checkpoint.
 *
 * @param location where the state is stored, for error messages
 * @param catalog the catalog that this attempt computes features with
 * @param files the history files that the state has read completely
 * @param offsets the Kafka offsets from which the state resumes; empty for a new state
 * @param markerRevision the revision of the last commit marker that the state wrote to Redis; 0 for a new state
 */
public record RestoredStateSummary(
        String location, Catalog catalog, KnownHistoryFiles files, List<PartitionOffset> offsets, long markerRevision) {
    boolean isNew() {
        return markerRevision == 0;
    }
}
