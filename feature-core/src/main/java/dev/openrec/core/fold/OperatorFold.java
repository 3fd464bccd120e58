package dev.openrec.core.fold;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.btree.PageStore;
import dev.openrec.core.feature.Expression;
import dev.openrec.core.feature.Lookahead;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.feature.OperatorStateLayout;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.feature.ResultTimeline;
import dev.openrec.core.message.Event;
import dev.openrec.core.operator.Operator;
import dev.openrec.core.state.AddOrRetract;
import dev.openrec.core.state.EntityOperatorState;
import dev.openrec.core.state.FormulaState;
import java.util.ArrayList;
import java.util.List;

/** Computes an entity's {@link OperatorFormula}s for one as-of time, from events that are never retracted. */
abstract class OperatorFold {
    /** Bounds the pages in memory. Most entities have fewer events, and so never use the store. */
    private static final int EVENTS_PER_SAVE = 2000;

    private long events;

    static OperatorFold of(OperatorStateLayout layout, long asOfTime, Lookahead lookahead, PageStore pages) {
        return lookahead == Lookahead.NONE
                ? new WithoutLog(layout, asOfTime, pages)
                : new WithLog(layout, asOfTime, pages);
    }

    final void add(Event event) {
        accumulate(event);
        if (++events % EVENTS_PER_SAVE == 0) {
            save();
        }
    }

    abstract OperatorValues values();

    abstract void accumulate(Event event);

    abstract void save();

    /** Leaves out the events before each window. It shares no window logic with the stream's state, and so can check it. */
    private static final class WithoutLog extends OperatorFold {
        private final OperatorStateLayout layout;
        private final long asOfTime;
        private final BTree tree;
        private final List<FormulaState> formulas = new ArrayList<>();

        WithoutLog(OperatorStateLayout layout, long asOfTime, PageStore pages) {
            this.layout = layout;
            this.asOfTime = asOfTime;
            this.tree = new BTree(pages);
            layout.formulas().forEach(formula -> formulas.add(new FormulaState(formula, formulas.size(), tree)));
        }

        @Override
        void accumulate(Event event) {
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
        }

        @Override
        void save() {
            formulas.forEach(FormulaState::rankChangedGroups);
            tree.save();
        }

        @Override
        OperatorValues values() {
            return (formula, limits) -> ResultTimeline.withoutLookahead(
                    formula, formulas.get(layout.indexOf(formula)).result(), asOfTime);
        }
    }

    /** Uses the stream's state, whose log of each window's events allows a lookahead. */
    private static final class WithLog extends OperatorFold {
        private final EntityOperatorState state;
        private final long asOfTime;

        WithLog(OperatorStateLayout layout, long asOfTime, PageStore pages) {
            this.state = EntityOperatorState.startingAt(asOfTime, layout, pages);
            this.asOfTime = asOfTime;
        }

        @Override
        void accumulate(Event event) {
            state.apply(event, AddOrRetract.ADD);
        }

        @Override
        void save() {
            state.save(() -> asOfTime);
        }

        @Override
        OperatorValues values() {
            return state.valuesAt(asOfTime);
        }
    }
}
