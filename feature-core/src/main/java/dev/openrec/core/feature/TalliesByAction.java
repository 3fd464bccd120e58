package dev.openrec.core.feature;

import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A mutable map from action to {@link EventCountAndSums}, sorted by action. Events without an action are tallied under
 * "", and an action is removed when its count returns to 0.
 */
public final class TalliesByAction {
    private String[] actions;
    private EventCountAndSums[] tallies;
    private int size;

    public TalliesByAction() {
        this(new String[2], new EventCountAndSums[2], 0);
    }

    private TalliesByAction(String[] actions, EventCountAndSums[] tallies, int size) {
        this.actions = actions;
        this.tallies = tallies;
        this.size = size;
    }

    public static TalliesByAction read(ByteReader in) {
        int size = (int) in.number();
        TalliesByAction read = new TalliesByAction(new String[size], new EventCountAndSums[size], size);
        for (int i = 0; i < size; i++) {
            read.actions[i] = in.text();
            read.tallies[i] = EventCountAndSums.read(in);
        }
        return read;
    }

    public ByteWriter write(ByteWriter out) {
        out.number(size);
        for (int i = 0; i < size; i++) {
            tallies[i].write(out.text(actions[i]));
        }
        return out;
    }

    public void add(@Nullable String action, EventCountAndSums change) {
        String name = requireNonNullElse(action, "");
        int at = find(name);
        if (at < 0) {
            insert(-at - 1, name, change);
            return;
        }
        tallies[at] = tallies[at].plus(change);
        if (tallies[at].count() == 0) {
            size--;
            System.arraycopy(actions, at + 1, actions, at, size - at);
            System.arraycopy(tallies, at + 1, tallies, at, size - at);
        }
    }

    public void addAll(TalliesByAction other) {
        for (int i = 0; i < other.size; i++) {
            add(other.actions[i], other.tallies[i]);
        }
    }

    public void subtractAll(TalliesByAction other) {
        for (int i = 0; i < other.size; i++) {
            add(other.actions[i], other.tallies[i].negated());
        }
    }

    public TalliesByAction copy() {
        return new TalliesByAction(Arrays.copyOf(actions, size), Arrays.copyOf(tallies, size), size);
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public EventCountAndSums of(String action) {
        int at = find(action);
        return at < 0 ? EventCountAndSums.ZERO : tallies[at];
    }

    public EventCountAndSums total() {
        EventCountAndSums total = size == 0 ? EventCountAndSums.ZERO : tallies[0];
        for (int i = 1; i < size; i++) {
            total = total.plus(tallies[i]);
        }
        return total;
    }

    /** Returns the number of events. It is quicker than {@link #total}. */
    public long count() {
        long count = 0;
        for (int i = 0; i < size; i++) {
            count += tallies[i].count();
        }
        return count;
    }

    /** Returns the number of actions. */
    public int size() {
        return size;
    }

    public String actionAt(int index) {
        return actions[index];
    }

    public EventCountAndSums tallyAt(int index) {
        return tallies[index];
    }

    private int find(String action) {
        return Arrays.binarySearch(actions, 0, size, action);
    }

    private void insert(int at, String action, EventCountAndSums tally) {
        if (size == actions.length) {
            actions = Arrays.copyOf(actions, 2 * size + 2);
            tallies = Arrays.copyOf(tallies, 2 * size + 2);
        }
        System.arraycopy(actions, at, actions, at + 1, size - at);
        System.arraycopy(tallies, at, tallies, at + 1, size - at);
        actions[at] = action;
        tallies[at] = tally;
        size++;
    }
}
