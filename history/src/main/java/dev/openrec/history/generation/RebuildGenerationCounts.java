package dev.openrec.history.generation;

import dev.openrec.history.tables.EntityStatistics;
import dev.openrec.history.tables.GenerationTables;
import dev.openrec.history.tables.LedgerCounts;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A generation's statistics. Every history line is counted once: as junk, a repeat, superseded, or the winner of its
 * identity.
 *
 * @param junk lines that are not valid messages, by reason
 * @param deleted winners that are tombstones
 * @param tied winners that beat a different version only by the hash of their content
 * @param events live events; {@code users} and {@code items} are live profiles
 * @param eventsAhead live events that do not count because they are dated after the as-of time
 * @param newestCountedEvent in epoch seconds; null if no event counts
 * @param snapshots the number of snapshots, by kind of entity
 */
public record RebuildGenerationCounts(
        long lines,
        Map<String, Long> junk,
        long repeats,
        long superseded,
        long deleted,
        long tied,
        long events,
        long users,
        long items,
        long eventsAhead,
        @Nullable Long newestCountedEvent,
        Map<String, Long> snapshots) {
    public static RebuildGenerationCounts of(GenerationTables tables) {
        LedgerCounts ledger = tables.counts();
        EntityStatistics entities = tables.statistics();
        return new RebuildGenerationCounts(
                ledger.lines(),
                ledger.junk(),
                ledger.repeats(),
                ledger.superseded(),
                ledger.deletedEvents() + ledger.deletedProfiles(),
                ledger.tied(),
                ledger.events(),
                ledger.users(),
                ledger.items(),
                ledger.events() - entities.countedEvents(),
                entities.newestCountedEvent() < 0 ? null : entities.newestCountedEvent(),
                entities.snapshots());
    }
}
