package dev.openrec.ingest.search;

import dev.openrec.core.UsageException;
import dev.openrec.core.message.Event;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses events. Every part that is not null must hold, and there must be one.
 *
 * @param from included
 * @param to left out
 */
public record RetractionFilter(
        @Nullable Set<String> users,
        @Nullable Set<String> items,
        @Nullable Set<String> actions,
        @Nullable Instant from,
        @Nullable Instant to) {
    public RetractionFilter {
        if (users == null && items == null && actions == null && from == null && to == null) {
            throw new UsageException("Choose the events with --users, --items, --type, --from or --to.");
        }
        if (from != null && to != null && !from.isBefore(to)) {
            throw new UsageException("--to must be after --from. It is the first moment that is left out.");
        }
    }

    boolean matches(Event event) {
        Instant time = Instant.ofEpochSecond(event.time());
        return isAmong(event.userId(), users)
                && isAmong(event.itemId(), items)
                && isAmong(event.action(), actions)
                && (from == null || !time.isBefore(from))
                && (to == null || time.isBefore(to));
    }

    private static boolean isAmong(@Nullable String value, @Nullable Set<String> wanted) {
        return wanted == null || (value != null && wanted.contains(value));
    }
}
