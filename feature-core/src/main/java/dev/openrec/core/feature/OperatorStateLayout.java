package dev.openrec.core.feature;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Says where the state of one kind of entity keeps each {@link OperatorFormula}. Windowed aggregations that read the same
 * events share one log, so a further window length stores no event again.
 *
 * @param formulas sorted, so that reordering or renaming the features does not change the stored state
 * @param logs for each formula and each of its aggregations, the number of its log, or {@link #NO_LOG}
 */
public record OperatorStateLayout(
        List<OperatorFormula> formulas, Map<String, Integer> indexByText, List<List<Integer>> logs, int logCount)
        implements Serializable {
    /** An aggregation without a window needs no log. */
    public static final int NO_LOG = -1;

    static OperatorStateLayout of(Stream<OperatorFormula> used) {
        Map<String, OperatorFormula> byText = new TreeMap<>();
        used.forEach(formula -> byText.put(formula.text(), formula));
        Map<String, Integer> indexByText = new HashMap<>();
        Map<List<?>, Integer> logsByInput = new HashMap<>();
        List<List<Integer>> logs = new ArrayList<>();
        byText.forEach((text, formula) -> {
            indexByText.put(text, indexByText.size());
            logs.add(formula.aggregations().stream()
                    .map(part -> part.window() == null
                            ? NO_LOG
                            : logsByInput.computeIfAbsent(inputOf(formula, part), absent -> logsByInput.size()))
                    .toList());
        });
        return new OperatorStateLayout(List.copyOf(byText.values()), indexByText, logs, logsByInput.size());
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
