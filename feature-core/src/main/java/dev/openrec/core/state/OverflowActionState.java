package dev.openrec.core.state;

import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.EventTally;
import dev.openrec.core.feature.PreferenceFacet;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.snapshot.ActionNameBudget;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The actions of an entity that came when its {@link ActionNameBudget} was used up. The entity's totals and timeline sum them
 * under the empty name, so that those cells stay small. Each also has a timeline of its own here, from which a snapshot
 * can tell it apart again. An action is either here or in the totals for as long as it has an event.
 */
final class OverflowActionState {
    private final StateCellStore cells;

    /** Each action weighs as much as it has events. */
    private final PreferenceWeightState names;

    OverflowActionState(StateCellStore cells) {
        this.cells = cells;
        this.names = new PreferenceWeightState(cells, EventField.TYPE);
    }

    /** Whether this action belongs here, given the entity's totals. */
    boolean holds(String action, TalliesByAction totals) {
        return !action.isEmpty()
                && totals.of(action).count() == 0
                && !(names.isEmpty() && ActionNameBudget.fits(totals, List.of(action)));
    }

    void change(long second, String action, EventTally change) {
        names.add(action, BigDecimal.valueOf(change.count()));
        timelineOf(action).change(second, null, change);
    }

    /** All the actions, or else too many for the budget. */
    List<String> actions() {
        return names.includingHeaviest(ActionNameBudget.TOO_MANY).stream()
                .map(PreferenceFacet.Weight::name)
                .toList();
    }

    boolean has(String action) {
        return timelineOf(action).last() >= 0;
    }

    /** Moves these actions out of the empty name, in the entity's tallies for the seconds from {@code first} to {@code last}. */
    TalliesByAction separate(Collection<String> actions, long first, long last, TalliesByAction tallies) {
        for (String action : actions) {
            timelineOf(action).forEachBetween(first, last, (second, own) -> {
                tallies.add(null, own.total().negated());
                tallies.add(action, own.total());
            });
        }
        return tallies;
    }

    private EventTimeline timelineOf(String action) {
        return new EventTimeline(new ActionCells(cells, action));
    }

    private record ActionCells(StateCellStore all, String action) implements StateCellStore {
        @Override
        public <V> @Nullable V get(StateCell<V> cell) {
            return all.get(new StateCell.OfAction<>(action, cell));
        }

        @Override
        public <V> void put(StateCell<V> cell, V value) {
            all.put(new StateCell.OfAction<>(action, cell), value);
        }

        @Override
        public void remove(StateCell<?> cell) {
            all.remove(new StateCell.OfAction<>(action, cell));
        }
    }
}
