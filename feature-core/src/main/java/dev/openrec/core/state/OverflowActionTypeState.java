package dev.openrec.core.state;

import dev.openrec.core.feature.EventCountAndSums;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.PreferenceAttribute;
import dev.openrec.core.feature.TalliesByAction;
import dev.openrec.core.snapshot.ActionNameBudget;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state of the actions that an entity first received after its {@link ActionNameBudget} was used up. The entity's
 * totals and timeline sum these actions under "", so that their cells stay small. Each action also has its own timeline
 * here, from which a snapshot can separate it again. While an action has events, it never moves between here and the
 * totals.
 */
final class OverflowActionTypeState {
    private final StateCellStore cells;

    /** The overflow actions. An action's weight is its number of events. */
    private final PreferenceWeightState names;

    OverflowActionTypeState(StateCellStore cells) {
        this.cells = cells;
        this.names = new PreferenceWeightState(cells, EventField.TYPE);
    }

    /** Whether an event with this action belongs in the overflow state, given the entity's totals. */
    boolean holds(String action, TalliesByAction totals) {
        return !action.isEmpty()
                && totals.of(action).count() == 0
                && !(names.isEmpty() && ActionNameBudget.fits(totals, List.of(action)));
    }

    void change(long second, String action, EventCountAndSums change) {
        names.add(action, BigDecimal.valueOf(change.count()));
        timelineOf(action).change(second, null, change);
    }

    /** Returns all overflow actions. If there are very many, it returns only enough to exceed the budget. */
    List<String> actions() {
        return names.includingHeaviest(ActionNameBudget.TOO_MANY).stream()
                .map(PreferenceAttribute.Weight::name)
                .toList();
    }

    boolean has(String action) {
        return timelineOf(action).last() >= 0;
    }

    /** Moves the actions from "" to their own names, in the tallies of the seconds {@code first} to {@code last}. */
    TalliesByAction separate(Collection<String> actions, long first, long last, TalliesByAction tallies) {
        for (String action : actions) {
            timelineOf(action).forEachBetween(first, last, (start, end, own) -> {
                tallies.add(null, own.total().negated());
                tallies.add(action, own.total());
            });
        }
        return tallies;
    }

    private EventTallyTimeTree timelineOf(String action) {
        return new EventTallyTimeTree(new ActionCells(cells, action));
    }

    private record ActionCells(StateCellStore all, String action) implements StateCellStore {
        @Override
        public <V> @Nullable V get(StateCellKey<V> cell) {
            return all.get(new StateCellKey.OfAction<>(action, cell));
        }

        @Override
        public <V> void put(StateCellKey<V> cell, V value) {
            all.put(new StateCellKey.OfAction<>(action, cell), value);
        }

        @Override
        public void remove(StateCellKey<?> cell) {
            all.remove(new StateCellKey.OfAction<>(action, cell));
        }
    }
}
