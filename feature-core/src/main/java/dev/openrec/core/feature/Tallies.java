package dev.openrec.core.feature;

import static java.util.Objects.requireNonNullElse;

import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A tally for each action that has events. An event without an action is under the empty name. */
public final class Tallies {
    private final SortedMap<String, Tally> byAction = new TreeMap<>();

    public void add(@Nullable String action, Tally change) {
        byAction.merge(requireNonNullElse(action, ""), change, Tallies::sumUnlessEmpty);
    }

    public void addAll(Tallies other) {
        other.byAction.forEach(this::add);
    }

    public Tallies copy() {
        Tallies copy = new Tallies();
        copy.byAction.putAll(byAction);
        return copy;
    }

    public boolean isEmpty() {
        return byAction.isEmpty();
    }

    public Tally of(String action) {
        return byAction.getOrDefault(action, Tally.ZERO);
    }

    public Tally total() {
        return byAction.values().stream().reduce(Tally::plus).orElse(Tally.ZERO);
    }

    /** In order of name. */
    public SortedMap<String, Tally> byAction() {
        return Collections.unmodifiableSortedMap(byAction);
    }

    private static @Nullable Tally sumUnlessEmpty(Tally first, Tally second) {
        Tally sum = first.plus(second);
        return sum.count() == 0 ? null : sum;
    }
}
