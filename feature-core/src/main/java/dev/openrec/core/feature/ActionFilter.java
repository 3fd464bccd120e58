package dev.openrec.core.feature;

import java.io.Serializable;
import java.util.List;

/**
 * Selects the events that a formula reads by their action, which is the message's {@code type}.
 *
 * @param names sorted; empty to select every action
 */
public record ActionFilter(List<String> names) implements Serializable {
    public static final ActionFilter ALL = new ActionFilter(List.of());

    public ActionFilter {
        names = names.stream().distinct().sorted().toList();
    }

    public static ActionFilter only(String name) {
        return new ActionFilter(List.of(name));
    }

    public boolean isAll() {
        return names.isEmpty();
    }

    public EventCountAndSums tallyIn(TalliesByAction tallies) {
        if (names.size() == 1) {
            return tallies.of(names.get(0));
        }
        return isAll()
                ? tallies.total()
                : names.stream().map(tallies::of).reduce(EventCountAndSums.ZERO, EventCountAndSums::plus);
    }
}
