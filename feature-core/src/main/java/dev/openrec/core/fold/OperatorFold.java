package dev.openrec.core.fold;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.btree.PageStore;
import dev.openrec.core.feature.Expression;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.feature.OperatorStateLayout;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.message.Event;
import dev.openrec.core.operator.Operator;
import dev.openrec.core.state.FormulaState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes an entity's {@link OperatorFormula}s for one as-of time, from events that are never retracted. It leaves out the
 * events before each window, so unlike the stream's state it keeps no log and moves no window.
 */
final class OperatorFold implements OperatorValues {
    /** Bounds the pages in memory. Most entities have fewer events, and so never use the store. */
    private static final int EVENTS_PER_SAVE = 2000;

    private final OperatorStateLayout layout;
    private final long asOfTime;
    private final BTree tree;
    private final List<FormulaState> formulas = new ArrayList<>();
    private long events;

    OperatorFold(OperatorStateLayout layout, long asOfTime, PageStore pages) {
        this.layout = layout;
        this.asOfTime = asOfTime;
        this.tree = new BTree(pages);
        layout.formulas().forEach(formula -> formulas.add(new FormulaState(formula, formulas.size(), tree)));
    }

    void add(Event event) {
        for (FormulaState state : formulas) {
            String group = state.formula().groupOf(event);
            List<Expression.Aggregation> parts = state.formula().aggregations();
            for (int part = 0; group != null && part < parts.size(); part++) {
                Operator.Input input = parts.get(part).inputOf(event);
                if (input != null && event.time() >= parts.get(part).windowStart(asOfTime)) {
                    state.accumulate(part, group, input, 1);
                }
            }
        }
        if (++events % EVENTS_PER_SAVE == 0) {
            formulas.forEach(FormulaState::rankChangedGroups);
            tree.save();
        }
    }

    @Override
    public @Nullable Object valueOf(OperatorFormula formula) {
        return formulas.get(layout.indexOf(formula)).value(asOfTime);
    }
}
