package dev.openrec.ingest.search;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.fold.DistinctCounter;
import dev.openrec.core.message.Event;
import dev.openrec.core.message.MutationVersion;
import dev.openrec.history.files.SpillingDistinctCounter;
import java.io.File;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Summarises the events that a retraction selected. Except for {@link #alreadyRetracted} and the unmatched ids, every
 * figure covers only the events that need a tombstone.
 */
public final class RetractionStatistics {
    private static final int EXAMPLES = 5;
    private static final int MAX_ACTIONS = 100;

    private final DistinctCounter userCounter;
    private final DistinctCounter itemCounter;
    private final Set<String> usersUnmatched;
    private final Set<String> itemsUnmatched;
    private final Map<String, Long> actions = new TreeMap<>();
    private final List<Event> examples = new ArrayList<>();
    private final LongSummaryStatistics times = new LongSummaryStatistics();
    private long deletedLater;
    private long tombstones;
    private long alreadyRetracted;
    private long users;
    private long items;

    RetractionStatistics(EventsToRetractFilter filter, File scratch) {
        userCounter = new SpillingDistinctCounter(scratch);
        itemCounter = new SpillingDistinctCounter(scratch);
        usersUnmatched = new LinkedHashSet<>(requireNonNullElse(filter.users(), Set.<String>of()));
        itemsUnmatched = new LinkedHashSet<>(requireNonNullElse(filter.items(), Set.<String>of()));
    }

    public long events() {
        return times.getCount();
    }

    /** Returns how many of the {@link #events} are deleted by now, but still appear in earlier training samples. */
    public long deletedLater() {
        return deletedLater;
    }

    public long tombstones() {
        return tombstones;
    }

    public long alreadyRetracted() {
        return alreadyRetracted;
    }

    public long users() {
        return users;
    }

    public long items() {
        return items;
    }

    public Map<String, Long> actions() {
        return actions;
    }

    public LongSummaryStatistics times() {
        return times;
    }

    public List<Event> examples() {
        return examples;
    }

    /** Returns the filter's users for whom no event was selected. */
    public List<String> usersUnmatched() {
        return List.copyOf(usersUnmatched);
    }

    public List<String> itemsUnmatched() {
        return List.copyOf(itemsUnmatched);
    }

    void add(Event event, MutationVersion winner, int tombstonesNeeded) {
        usersUnmatched.remove(event.userId());
        itemsUnmatched.remove(event.itemId());
        if (tombstonesNeeded == 0) {
            alreadyRetracted++;
            return;
        }
        deletedLater += winner.deleted() ? 1 : 0;
        tombstones += tombstonesNeeded;
        times.accept(event.time());
        userCounter.add(requireNonNull(event.userId()));
        itemCounter.add(requireNonNull(event.itemId()));
        String action = requireNonNullElse(event.action(), "(none)");
        actions.merge(actions.size() < MAX_ACTIONS || actions.containsKey(action) ? action : "(others)", 1L, Long::sum);
        if (examples.size() < EXAMPLES) {
            examples.add(event);
        }
    }

    RetractionStatistics finish() {
        users = userCounter.finish();
        items = itemCounter.finish();
        return this;
    }
}
