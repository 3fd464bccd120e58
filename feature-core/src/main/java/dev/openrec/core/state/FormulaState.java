package dev.openrec.core.state;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Expression;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.operator.Operator;
import dev.openrec.core.operator.Ranking;
import dev.openrec.core.operator.TimeDependentValue;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of one {@link OperatorFormula} of one entity: the state of each aggregation for each group, and for a map the
 * ranking of its groups. It counts exactly the events that it is given, so the caller applies the windows.
 *
 * <p>A changed group leaves the ranking, and is ranked again only once, by {@link #rankChangedGroups}.
 */
public final class FormulaState {
    private static final int AGGREGATIONS = 0;
    private static final int RANKING = 1;

    private final OperatorFormula formula;
    private final SortedState state;
    private @Nullable Set<String> changedGroups;

    /**
     * {@code index} is the formula's position among the entity's. The formula's keys start with an even byte from 2 to 0xFE, so
     * the caller may use keys that start with 0 or 1.
     */
    public FormulaState(OperatorFormula formula, int index, BTree tree) {
        this.formula = formula;
        this.state = new SortedState(tree, new ByteWriter(4).number(index + 1L).toBytes());
    }

    public OperatorFormula formula() {
        return formula;
    }

    /** Adds events to the aggregation with this index, or retracts them if their number is negative. */
    public void accumulate(int aggregation, String group, Operator.Input input, long events) {
        if (formula.by() != null) {
            changedGroups = changedGroups == null ? new HashSet<>() : changedGroups;
            Double rank = changedGroups.add(group) ? rankOf(group) : null;
            if (rank != null) {
                ranking().remove(group, rank);
            }
        }
        formula.aggregations()
                .get(aggregation)
                .operator()
                .accumulate(stateOf(group).within(aggregation), input, events);
    }

    /** Call this before the tree is saved. */
    public void rankChangedGroups() {
        for (String group : requireNonNullElse(changedGroups, Set.<String>of())) {
            Double rank = rankOf(group);
            if (rank != null) {
                ranking().add(group, rank);
            }
        }
        changedGroups = null;
    }

    /** Returns a value of the formula's type. */
    public @Nullable Object value(long asOfTime) {
        return TimeDependentValue.valueOf(result(), asOfTime);
    }

    /** Returns a value of the formula's type, or a {@link TimeDependentValue} that gives one. */
    public @Nullable Object result() {
        if (formula.by() != null) {
            return largestGroups();
        }
        Object result = resultOf("");
        if (!(result instanceof List<?> texts)) {
            return result;
        }
        return switch (formula.type()) {
            case TEXT -> texts.isEmpty() ? null : texts.get(0);
            case DOUBLE -> texts.isEmpty() ? null : Double.valueOf((String) texts.get(0));
            case DOUBLE_LIST ->
                texts.stream().map(text -> Double.valueOf((String) text)).toList();
            default -> texts;
        };
    }

    private Object largestGroups() {
        rankChangedGroups();
        Map<String, Object> results = new LinkedHashMap<>();
        for (String group : ranking().highest(hasStableOrder() ? formula.maxGroups() : Integer.MAX_VALUE)) {
            Object result = resultOf(group);
            if (result != null) {
                results.put(group, result);
            }
        }
        return TimeDependentValue.LargestGroups.of(results, formula.maxGroups());
    }

    /** Whether the groups keep their order as time passes. If they do not, the ranking only lists them. */
    private boolean hasStableOrder() {
        return formula.aggregations().size() == 1
                || formula.aggregations().stream()
                        .noneMatch(part -> part.operator().changesWithTime());
    }

    /** Returns null for a group that the map leaves out. */
    private @Nullable Double rankOf(String group) {
        SortedState ofGroup = stateOf(group);
        if (ofGroup.isEmpty()) {
            return null;
        } else if (formula.expression() instanceof Expression.Aggregation only) {
            return only.operator().rank(ofGroup.within(0));
        }
        return hasStableOrder() ? (Double) resultOf(group) : Double.valueOf(0);
    }

    private @Nullable Object resultOf(String group) {
        return resultOf(formula.expression(), 0, stateOf(group));
    }

    private static @Nullable Object resultOf(Expression expression, int firstAggregation, SortedState ofGroup) {
        if (expression instanceof Expression.Aggregation aggregation) {
            return aggregation.operator().result(ofGroup.within(firstAggregation));
        }
        Expression.Quotient quotient = (Expression.Quotient) expression;
        int firstOfDenominator =
                firstAggregation + (int) quotient.numerator().aggregations().count();
        return TimeDependentValue.Division.of(
                resultOf(quotient.numerator(), firstAggregation, ofGroup),
                resultOf(quotient.denominator(), firstOfDenominator, ofGroup));
    }

    private SortedState stateOf(String group) {
        return formula.by() == null
                ? state.within(AGGREGATIONS)
                : state.within(AGGREGATIONS).within(SortableKeys.ofText(group));
    }

    private Ranking ranking() {
        return new Ranking(state.within(RANKING));
    }
}
