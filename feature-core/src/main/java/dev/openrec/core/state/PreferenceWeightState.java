package dev.openrec.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.PreferenceAttribute;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The total weight of each name in one event field, such as each category. A name is stored only while its weight is
 * positive. The first few kilobytes of names share one cell, which is enough for most entities. Further names form a
 * heap, so that the heaviest can be found without reading them all.
 */
record PreferenceWeightState(StateCellStore cells, EventField field)
        implements CellBackedHeap<PreferenceAttribute.Weight> {
    private static final int MAX_PACKED_BYTES = 4096;

    void add(String name, BigDecimal change) {
        byte[] packed = packed();
        byte[] wanted = name.getBytes(UTF_8);
        for (ByteReader in = new ByteReader(packed); in.hasMore(); ) {
            int from = in.position();
            if (in.sizedEquals(wanted)) {
                BigDecimal sum = weightIn(in).add(change);
                storePacked(ByteWriter.spliced(packed, from, in.position(), entry(wanted, sum)));
                return;
            }
            in.skipSized();
        }
        long heapSize = cells.number(new StateCellKey.NameCount(field));
        StateCellKey.Weight before = heapSize == 0 ? null : cells.get(new StateCellKey.WeightOf(field, name));
        if (before != null) {
            changeInHeap(name, before, change, heapSize - 1);
        } else if (packed.length + wanted.length < MAX_PACKED_BYTES) {
            storePacked(ByteWriter.spliced(packed, packed.length, packed.length, entry(wanted, change)));
        } else {
            cells.setNumber(new StateCellKey.NameCount(field), heapSize + 1);
            siftIntoPlace(new PreferenceAttribute.Weight(name, change), heapSize, heapSize + 1);
        }
    }

    boolean isEmpty() {
        return packed().length == 0 && cells.number(new StateCellKey.NameCount(field)) == 0;
    }

    /** Returns an unordered list that includes the {@code limit} heaviest names. */
    List<PreferenceAttribute.Weight> includingHeaviest(int limit) {
        List<PreferenceAttribute.Weight> weights = new ArrayList<>();
        for (ByteReader in = new ByteReader(packed()); in.hasMore(); ) {
            weights.add(new PreferenceAttribute.Weight(in.text(), weightIn(in)));
        }
        weights.addAll(first(limit, cells.number(new StateCellKey.NameCount(field))));
        return weights;
    }

    @Override
    public Comparator<PreferenceAttribute.Weight> order() {
        return PreferenceAttribute.Weight.HEAVIEST_FIRST;
    }

    @Override
    public PreferenceAttribute.Weight valueAt(long slot) {
        String name = requireNonNull(cells.get(new StateCellKey.NameAt(field, slot)));
        return new PreferenceAttribute.Weight(
                name,
                requireNonNull(cells.get(new StateCellKey.WeightOf(field, name)))
                        .sum());
    }

    @Override
    public void move(PreferenceAttribute.Weight value, long slot) {
        cells.put(new StateCellKey.NameAt(field, slot), value.name());
        cells.put(new StateCellKey.WeightOf(field, value.name()), new StateCellKey.Weight(slot, value.weight()));
    }

    private byte[] packed() {
        return requireNonNullElse(cells.get(new StateCellKey.PackedWeights(field)), new byte[0]);
    }

    private void storePacked(byte[] packed) {
        if (packed.length == 0) {
            cells.remove(new StateCellKey.PackedWeights(field));
        } else {
            cells.put(new StateCellKey.PackedWeights(field), packed);
        }
    }

    /** Serializes one name and its weight. A weight of 0 gives no bytes, which removes the entry. */
    private static ByteWriter entry(byte[] name, BigDecimal weight) {
        ByteWriter entry = new ByteWriter();
        return weight.signum() == 0 ? entry : entry.sized(name).sized(new ByteWriter(24).decimal(weight));
    }

    private static BigDecimal weightIn(ByteReader entry) {
        entry.number();
        return entry.decimal();
    }

    private void changeInHeap(String name, StateCellKey.Weight before, BigDecimal change, long lastSlot) {
        StateCellKey.WeightOf cell = new StateCellKey.WeightOf(field, name);
        BigDecimal sum = before.sum().add(change);
        if (sum.signum() != 0) {
            siftIntoPlace(new PreferenceAttribute.Weight(name, sum), before.slot(), lastSlot + 1);
            return;
        }
        if (before.slot() != lastSlot) {
            siftIntoPlace(valueAt(lastSlot), before.slot(), lastSlot);
        }
        cells.remove(cell);
        cells.remove(new StateCellKey.NameAt(field, lastSlot));
        cells.setNumber(new StateCellKey.NameCount(field), lastSlot);
    }

    private void siftIntoPlace(PreferenceAttribute.Weight value, long free, long size) {
        move(value, slotFor(value, free, size));
    }
}
