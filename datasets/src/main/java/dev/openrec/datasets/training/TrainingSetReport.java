package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import java.util.List;
import java.util.Map;

/**
 * Describes a finished training set.
 *
 * @param kinds the coverage of each kind of entity that has selected features
 * @param junk the number of history lines that are not valid messages, by reason
 * @param guardedCells the number of label cells that got an apostrophe, because a spreadsheet would run them
 */
public record TrainingSetReport(
        long labels,
        long firstTime,
        long lastTime,
        List<String> features,
        Map<EntityKind, Coverage> kinds,
        Map<String, Long> junk,
        long guardedCells) {
    /**
     * Counts the labels that name an entity of one kind, and those among them whose entity had an event at the label's
     * time. A dry run leaves {@code withEvents} at 0.
     */
    public record Coverage(long named, long withEvents) {}
}
