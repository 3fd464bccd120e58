package dev.openrec.datasets.training;

import dev.openrec.core.feature.EntityKind;
import java.util.List;
import java.util.Map;

/**
 * What a training set holds.
 *
 * @param kinds those with features, each with its count of labels
 * @param junk history's lines that are not valid messages, by reason
 * @param guardedCells label cells that a spreadsheet would have run, and that got an apostrophe
 */
public record TrainingSetReport(
        long labels,
        long firstTime,
        long lastTime,
        List<String> features,
        Map<EntityKind, Coverage> kinds,
        Map<String, Long> junk,
        long guardedCells) {
    /** How many labels name an entity of one kind, and how many of those saw an event of it. A dry run sees none. */
    public record Coverage(long named, long withEvents) {}
}
