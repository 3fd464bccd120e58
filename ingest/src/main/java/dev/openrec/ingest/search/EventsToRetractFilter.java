package dev.openrec.ingest.search;

import dev.openrec.core.OptionNameInMessage;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Event;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Selects the events to retract. An event must match every criterion that is not null, and at least one is required.
 *
 * @param from inclusive
 * @param to exclusive
 */
public record EventsToRetractFilter(
        @Nullable Set<String> users,
        @Nullable Set<String> items,
        @Nullable Set<String> actions,
        @Nullable Instant from,
        @Nullable Instant to) {
    public EventsToRetractFilter {
        if (users == null && items == null && actions == null && from == null && to == null) {
            throw new UsageException("Choose the events with " + OptionNameInMessage.USERS + ", "
                    + OptionNameInMessage.ITEMS + ", " + OptionNameInMessage.TYPE + ", " + OptionNameInMessage.FROM
                    + " or " + OptionNameInMessage.TO + ".");
        }
        if (from != null && to != null && !from.isBefore(to)) {
            throw new UsageException(OptionNameInMessage.TO + " must be after " + OptionNameInMessage.FROM
                    + ". The end of the range is exclusive.");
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
