package dev.openrec.history.generation;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for every line of history: each is junk, a repeat, superseded, or the winner of its identity.
 *
 * @param junk lines that are not valid messages, by reason
 * @param deleted winners that are tombstones
 * @param tied winners that only a hash of their content set above a different version
 * @param events live events; {@code users} and {@code items} are live profiles
 * @param eventsAhead live events that are too late to count
 * @param newestCountedEvent epoch seconds; null if no event counts
 * @param snapshots by kind of entity
 */
public record GenerationCounts(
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
        Map<String, Long> snapshots) {}
