package dev.openrec.core.operator;

import dev.openrec.core.btree.SortableKeys;
import dev.openrec.core.btree.SortedState;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of the {@code limit} oldest or newest events, starting at that end. Events of one second are ordered by
 * identity. The state holds every event, since a retraction can bring any of them into the list.
 *
 * @param distinct whether a value is listed only once, at the position of its oldest or newest event
 */
public record SequenceOperator(End end, int limit, boolean distinct) implements Operator {
    private static final int CANDIDATES = 0;
    private static final int EVENTS_BY_VALUE = 1;

    /** The end of the entity's events at which the list starts. */
    public enum End {
        FIRST,
        LAST
    }

    @Override
    public void accumulate(SortedState state, Input input, long events) {
        SortedState candidates = state.within(CANDIDATES);
        byte[] position = SortableKeys.writeText(
                        SortableKeys.writeTime(new ByteWriter(), input.time()), input.identity())
                .toBytes();
        byte[] value = SortableKeys.ofText(input.value());
        if (!distinct) {
            candidates.add(concat(position, value), events);
            return;
        }
        SortedState ofValue = state.within(EVENTS_BY_VALUE).within(value);
        byte[] before = keyAtEnd(ofValue);
        ofValue.add(position, events);
        byte[] after = keyAtEnd(ofValue);
        if (Arrays.equals(before, after)) {
            return;
        }
        if (before != null) {
            candidates.add(concat(before, value), -1);
        }
        if (after != null) {
            candidates.add(concat(after, value), 1);
        }
    }

    @Override
    public boolean listsValues() {
        return true;
    }

    @Override
    public List<String> result(SortedState state) {
        SortedState candidates = state.within(CANDIDATES);
        List<String> values = new ArrayList<>();
        byte[] key = keyAtEnd(candidates);
        while (key != null && values.size() < limit) {
            ByteReader in = new ByteReader(key);
            SortableKeys.readTime(in);
            SortableKeys.readText(in);
            values.add(SortableKeys.readText(in));
            key = end == End.FIRST ? candidates.higherKey(key) : candidates.lowerKey(key);
        }
        return values;
    }

    private byte @Nullable [] keyAtEnd(SortedState events) {
        return end == End.FIRST ? events.firstKey() : events.lastKey();
    }

    private static byte[] concat(byte[] position, byte[] value) {
        return new ByteWriter(position.length + value.length)
                .raw(position)
                .raw(value)
                .toBytes();
    }
}
