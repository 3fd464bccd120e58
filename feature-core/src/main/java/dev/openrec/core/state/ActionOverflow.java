package dev.openrec.core.state;

import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Facet;
import dev.openrec.core.feature.Tallies;
import dev.openrec.core.feature.Tally;
import dev.openrec.core.snapshot.ActionBudget;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The actions of an entity that came when its {@link ActionBudget} was used up. The entity's totals and timeline sum them
 * under the empty name, so that those cells stay small. Each also has a timeline of its own here, from which a snapshot
 * can tell it apart again. An action is either here or in the totals for as long as it has an event.
 */
final class ActionOverflow {
    private final Cells cells;

    /** Each action weighs as much as it has events. */
    private final FacetWeights names;

    ActionOverflow(Cells cells) {
        this.cells = cells;
        this.names = new FacetWeights(cells, EventField.TYPE);
    }

    /** Whether this action belongs here, given the entity's totals. */
    boolean takes(String action, Tallies totals) {
        return !action.isEmpty()
                && totals.of(action).count() == 0
                && !(names.isEmpty() && ActionBudget.fits(totals, List.of(action)));
    }

    void change(long second, String action, Tally change) {
        names.add(action, BigDecimal.valueOf(change.count()));
        timelineOf(action).change(second, null, change);
    }

    /** All the actions, or else too many for the budget. */
    List<String> actions() {
        return names.includingHeaviest(ActionBudget.TOO_MANY).stream()
                .map(Facet.Vote::name)
                .toList();
    }

    boolean has(String action) {
        return timelineOf(action).last() >= 0;
    }

    /** Moves these actions out of the empty name, in the entity's tallies for the seconds from {@code first} to {@code last}. */
    Tallies separate(Collection<String> actions, long first, long last, Tallies tallies) {
        for (String action : actions) {
            timelineOf(action).forEachBetween(first, last, (second, own) -> {
                tallies.add(null, own.total().negated());
                tallies.add(action, own.total());
            });
        }
        return tallies;
    }

    private Timeline timelineOf(String action) {
        return new Timeline(new ActionCells(cells, action));
    }

    private record ActionCells(Cells all, String action) implements Cells {
        @Override
        public <V> @Nullable V get(Cell<V> cell) {
            return all.get(new Cell.OfAction<>(action, cell));
        }

        @Override
        public <V> void put(Cell<V> cell, V value) {
            all.put(new Cell.OfAction<>(action, cell), value);
        }

        @Override
        public void remove(Cell<?> cell) {
            all.remove(new Cell.OfAction<>(action, cell));
        }
    }
}
