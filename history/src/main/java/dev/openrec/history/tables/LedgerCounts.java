package dev.openrec.history.tables;

import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/**
 * Accounts for the lines of history that a ledger was made from, or for the change that new lines make to one.
 *
 * @param junk the lines that are not valid messages, by reason
 * @param firstJunk for each reason, the place and cause of one such line
 * @param deletedEvents the events whose winner is a tombstone; {@code deletedProfiles} are such users and items
 * @param tied the winners that beat a different version only by the hash of their content
 * @param events the live events; {@code users} and {@code items} are the live profiles
 */
public record LedgerCounts(
        long lines,
        Map<String, Long> junk,
        Map<String, String> firstJunk,
        long repeats,
        long deletedEvents,
        long deletedProfiles,
        long tied,
        long events,
        long users,
        long items)
        implements Serializable {
    public static final LedgerCounts NONE = new LedgerCounts(0, Map.of(), Map.of(), 0, 0, 0, 0, 0, 0, 0);

    public LedgerCounts plus(LedgerCounts later) {
        Map<String, Long> allJunk = new TreeMap<>(junk);
        later.junk.forEach((reason, count) -> allJunk.merge(reason, count, Long::sum));
        Map<String, String> examples = new TreeMap<>(later.firstJunk);
        examples.putAll(firstJunk);
        return new LedgerCounts(
                lines + later.lines,
                allJunk,
                examples,
                repeats + later.repeats,
                deletedEvents + later.deletedEvents,
                deletedProfiles + later.deletedProfiles,
                tied + later.tied,
                events + later.events,
                users + later.users,
                items + later.items);
    }

    /** Takes out junk lines that have left history. The examples of their reasons go too, since one may quote such a line. */
    public LedgerCounts withoutJunk(Map<String, Long> removed) {
        Map<String, Long> left = new TreeMap<>(junk);
        Map<String, String> examples = new TreeMap<>(firstJunk);
        long linesLeft = lines;
        for (Map.Entry<String, Long> reason : removed.entrySet()) {
            // A run that was killed may have taken out some of these lines already.
            long counted = left.getOrDefault(reason.getKey(), 0L);
            linesLeft -= Math.min(counted, reason.getValue());
            left.put(reason.getKey(), counted - reason.getValue());
            examples.remove(reason.getKey());
        }
        left.values().removeIf(count -> count <= 0);
        return new LedgerCounts(
                linesLeft, left, examples, repeats, deletedEvents, deletedProfiles, tied, events, users, items);
    }

    public long winners() {
        return deletedEvents + deletedProfiles + events + users + items;
    }

    public long superseded() {
        return lines - junk.values().stream().mapToLong(Long::longValue).sum() - repeats - winners();
    }
}
