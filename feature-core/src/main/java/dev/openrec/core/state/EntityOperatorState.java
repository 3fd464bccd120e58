package dev.openrec.core.state;

import dev.openrec.core.btree.BTree;
import dev.openrec.core.btree.PageStore;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.OperatorFormula;
import dev.openrec.core.feature.OperatorStateLayout;
import dev.openrec.core.feature.OperatorValues;
import dev.openrec.core.message.Event;
import dev.openrec.core.operator.Operator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The incremental state of all of one entity's {@link OperatorFormula}s, in one {@link BTree}. Nothing is stored before
 * {@link #save}, so reading values, which moves the windows, also works on a read-only store.
 */
public final class EntityOperatorState {
    /**
     * A save retracts at most this many entries from a window, plus a few for each event that was applied. So the first
     * event after a long pause costs little, and the windows still catch up.
     */
    private static final int ENTRIES_PER_SAVE = 256;

    private static final int ENTRIES_PER_EVENT = 4;

    /**
     * The first bytes of keys, which lie before those of every {@link FormulaState}. An event changes the end of a log, the
     * starts of the windows and the formulas that have windows, so these are next to each other and share few pages.
     */
    private static final int LOGS = 0;

    private static final int WINDOW_STARTS = 1;

    private final OperatorStateLayout layout;
    private final BTree tree;
    private final List<FormulaState> formulas = new ArrayList<>();
    private final List<SortedState> logs = new ArrayList<>();

    /** For each formula, the window of each aggregation, or null if that has none. */
    private final List<@Nullable SlidingWindow[]> windows = new ArrayList<>();

    private long eventsSinceSave;

    EntityOperatorState(OperatorStateLayout layout, PageStore pages) {
        this.layout = layout;
        this.tree = new BTree(pages);
        for (int log = 0; log < layout.logCount(); log++) {

            logs.add(new SortedState(
                    tree, new ByteWriter(4).tag(LOGS).number(log).toBytes()));
        }
        for (OperatorFormula formula : layout.formulas()) {
            List<Integer> logNumbers = layout.logs().get(formulas.size());
            FormulaState state = new FormulaState(formula, formulas.size(), tree);
            @Nullable SlidingWindow[] ofFormula = new SlidingWindow[logNumbers.size()];
            for (int part = 0; part < ofFormula.length; part++) {
                int log = logNumbers.get(part);
                ofFormula[part] = log == OperatorStateLayout.NO_LOG
                        ? null
                        : new SlidingWindow(
                                state,
                                part,
                                logs.get(log),
                                new SortedState(
                                        tree,
                                        new ByteWriter(4)
                                                .tag(WINDOW_STARTS)
                                                .number(formulas.size())
                                                .tag(part)
                                                .toBytes()));
            }
            formulas.add(state);
            windows.add(ofFormula);
        }
    }

    /** Returns an empty state that will be read at this time or later, so its windows need not count older events. */
    public static EntityOperatorState startingAt(long asOfTime, OperatorStateLayout layout, PageStore pages) {
        EntityOperatorState state = new EntityOperatorState(layout, pages);
        state.windows.stream()
                .flatMap(Arrays::stream)
                .filter(Objects::nonNull)
                .forEach(window -> window.startAt(asOfTime));
        return state;
    }

    public void apply(Event event, AddOrRetract delta) {
        eventsSinceSave++;
        byte[][] logKeys = new byte[logs.size()][];
        for (int index = 0; index < formulas.size(); index++) {
            OperatorFormula formula = formulas.get(index).formula();
            String group = formula.groupOf(event);
            for (int part = 0; group != null && part < formula.aggregations().size(); part++) {
                Operator.Input input = formula.aggregations().get(part).inputOf(event);
                if (input == null) {
                    continue;
                }
                int log = layout.logs().get(index).get(part);
                SlidingWindow window = windows.get(index)[part];
                if (window != null && logKeys[log] == null) {
                    logKeys[log] = SlidingWindow.logKeyOf(group, input);
                    logs.get(log).add(logKeys[log], delta.sign());
                }
                if (window == null || window.includes(logKeys[log])) {
                    formulas.get(index).accumulate(part, group, input, delta.sign());
                }
            }
        }
    }

    /** Returns the values at a time that is not before any event. They are valid until the next change. */
    public OperatorValues valuesAt(long asOfTime) {
        return (formula, limits) -> {
            int index = layout.indexOf(formula);
            List<SlidingWindow> ofFormula = new ArrayList<>(2);
            for (SlidingWindow window : windows.get(index)) {
                if (window != null) {
                    ofFormula.add(window);
                }
            }
            return new WindowedFormulaState(formulas.get(index), ofFormula).timelineAt(asOfTime, limits);
        };
    }

    /** Moves the windows toward the entity's latest event, so that later reads have little to retract, and stores the changes. */
    public void save(LongSupplier lastEventTime) {
        long lastTime = logs.isEmpty() ? 0 : lastEventTime.getAsLong();
        for (int index = 0; index < formulas.size(); index++) {
            for (SlidingWindow window : windows.get(index)) {
                if (window != null) {
                    window.advanceTo(lastTime, ENTRIES_PER_SAVE + ENTRIES_PER_EVENT * eventsSinceSave);
                }
            }
            formulas.get(index).rankChangedGroups();
        }
        eventsSinceSave = 0;
        tree.save();
    }
}
