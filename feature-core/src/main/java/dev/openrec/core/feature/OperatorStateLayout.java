package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Says where the state of one kind of entity keeps each {@link OperatorFormula}. Windowed aggregations that read the same
 * events share one log, so a further window length stores no event again.
 *
 * @param formulas sorted, so that reordering or renaming the features does not change the stored state. Those
 *     with a window come first, which puts their state next to the logs.
 * @param logs for each formula and each of its aggregations, the number of its log, or {@link #NO_LOG}
 */
public record OperatorStateLayout(
        List<OperatorFormula> formulas, Map<String, Integer> indexByText, List<List<Integer>> logs, int logCount)
        implements Serializable {
    /** An aggregation without a window needs no log. */
    public static final int NO_LOG = -1;

    static OperatorStateLayout of(Stream<OperatorFormula> used) {
        Set<OperatorFormula> sorted = new TreeSet<>(
                Comparator.comparing(OperatorFormula::hasWindow).reversed().thenComparing(OperatorFormula::text));
        used.forEach(sorted::add);
        Map<String, Integer> indexByText = new HashMap<>();
        Map<List<?>, Integer> logsByInput = new HashMap<>();
        List<List<Integer>> logs = new ArrayList<>();
        sorted.forEach(formula -> {
            indexByText.put(formula.text(), indexByText.size());
            logs.add(formula.aggregations().stream()
                    .map(part -> part.window() == null
                            ? NO_LOG
                            : logsByInput.computeIfAbsent(inputOf(formula, part), absent -> logsByInput.size()))
                    .toList());
        });
        return new OperatorStateLayout(List.copyOf(sorted), indexByText, logs, logsByInput.size());
    }

    public boolean isEmpty() {
        return formulas.isEmpty();
    }

    public int indexOf(OperatorFormula formula) {
        return requireNonNull(indexByText.get(formula.text()));
    }

    /** Returns everything that decides which entry an event has in a log. */
    private static List<?> inputOf(OperatorFormula formula, Expression.Aggregation part) {
        return Arrays.asList(
                formula.by(),
                part.filter(),
                part.field(),
                part.identity(),
                part.operator().readsNumbers());
    }
}
