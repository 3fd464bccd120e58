package dev.openrec.history.build;

import dev.openrec.core.message.EntityType;
import dev.openrec.history.tables.LedgerCounts;
import dev.openrec.history.tables.LedgerRecord;
import java.util.EnumMap;
import java.util.Map;

/** Adds up how the changes to a ledger change its {@link LedgerCounts}. */
final class LedgerTally {
    private final Map<EntityType, Long> live = new EnumMap<>(EntityType.class);
    private long lines;
    private long repeats;
    private long deletedEvents;
    private long deletedProfiles;
    private long tied;

    void addRepeat() {
        repeats++;
    }

    void removeLinesOf(LedgerRecord record) {
        lines -= record.copies();
        repeats -= record.copies() - 1;
    }

    /** {@code sign} is 1 for a record that has become a winner, and -1 for one that no longer is. */
    void addWinner(LedgerRecord winner, long sign) {
        if (winner.version().deleted() && winner.mutation().type() == EntityType.EVENT) {
            deletedEvents += sign;
        } else if (winner.version().deleted()) {
            deletedProfiles += sign;
        } else {
            live.merge(winner.mutation().type(), sign, Long::sum);
            tied += winner.tied() ? sign : 0;
        }
    }

    LedgerCounts toCounts() {
        return new LedgerCounts(
                lines,
                Map.of(),
                Map.of(),
                repeats,
                deletedEvents,
                deletedProfiles,
                tied,
                live.getOrDefault(EntityType.EVENT, 0L),
                live.getOrDefault(EntityType.USER, 0L),
                live.getOrDefault(EntityType.ITEM, 0L));
    }
}
