package dev.openrec.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.PreferenceFacet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The weight of each name in one field of the events. A name is stored only while its weight is positive. Most entities
 * have few names, which share one cell. The rest form a heap, so that finding the heaviest does not read them all.
 */
record PreferenceWeightState(StateCellStore cells, EventField field) implements CellBackedHeap<PreferenceFacet.Weight> {
    private static final int FEW_BYTES = 4096;

    void add(String name, BigDecimal change) {
        byte[] few = few();
        byte[] wanted = name.getBytes(UTF_8);
        for (ByteReader in = new ByteReader(few); in.hasMore(); ) {
            int from = in.position();
            if (in.sizedEquals(wanted)) {
                BigDecimal sum = weightIn(in).add(change);
                keepFew(ByteWriter.spliced(few, from, in.position(), entry(wanted, sum)));
                return;
            }
            in.skipSized();
        }
        long others = cells.number(new StateCell.NameCount(field));
        StateCell.Weight before = others == 0 ? null : cells.get(new StateCell.WeightOf(field, name));
        if (before != null) {
            changeOther(name, before, change, others - 1);
        } else if (few.length + wanted.length < FEW_BYTES) {
            keepFew(ByteWriter.spliced(few, few.length, few.length, entry(wanted, change)));
        } else {
            cells.setNumber(new StateCell.NameCount(field), others + 1);
            siftIntoPlace(new PreferenceFacet.Weight(name, change), others, others + 1);
        }
    }

    boolean isEmpty() {
        return few().length == 0 && cells.number(new StateCell.NameCount(field)) == 0;
    }

    /** Names in no order, among which are the heaviest {@code limit}. */
    List<PreferenceFacet.Weight> includingHeaviest(int limit) {
        List<PreferenceFacet.Weight> weights = new ArrayList<>();
        for (ByteReader in = new ByteReader(few()); in.hasMore(); ) {
            weights.add(new PreferenceFacet.Weight(in.text(), weightIn(in)));
        }
        weights.addAll(first(limit, cells.number(new StateCell.NameCount(field))));
        return weights;
    }

    @Override
    public Comparator<PreferenceFacet.Weight> order() {
        return PreferenceFacet.Weight.HEAVIEST_FIRST;
    }

    @Override
    public PreferenceFacet.Weight valueAt(long slot) {
        String name = requireNonNull(cells.get(new StateCell.NameAt(field, slot)));
        return new PreferenceFacet.Weight(
                name,
                requireNonNull(cells.get(new StateCell.WeightOf(field, name))).sum());
    }

    @Override
    public void move(PreferenceFacet.Weight vote, long slot) {
        cells.put(new StateCell.NameAt(field, slot), vote.name());
        cells.put(new StateCell.WeightOf(field, vote.name()), new StateCell.Weight(slot, vote.weight()));
    }

    private byte[] few() {
        return requireNonNullElse(cells.get(new StateCell.FewWeights(field)), new byte[0]);
    }

    private void keepFew(byte[] few) {
        if (few.length == 0) {
            cells.remove(new StateCell.FewWeights(field));
        } else {
            cells.put(new StateCell.FewWeights(field), few);
        }
    }

    /** Empty for no weight. */
    private static ByteWriter entry(byte[] name, BigDecimal weight) {
        ByteWriter entry = new ByteWriter();
        return weight.signum() == 0 ? entry : entry.sized(name).sized(new ByteWriter(24).decimal(weight));
    }

    private static BigDecimal weightIn(ByteReader entry) {
        entry.number();
        return entry.decimal();
    }

    private void changeOther(String name, StateCell.Weight before, BigDecimal change, long lastSlot) {
        StateCell.WeightOf cell = new StateCell.WeightOf(field, name);
        BigDecimal sum = before.sum().add(change);
        if (sum.signum() != 0) {
            siftIntoPlace(new PreferenceFacet.Weight(name, sum), before.slot(), lastSlot + 1);
            return;
        }
        if (before.slot() != lastSlot) {
            siftIntoPlace(valueAt(lastSlot), before.slot(), lastSlot);
        }
        cells.remove(cell);
        cells.remove(new StateCell.NameAt(field, lastSlot));
        cells.setNumber(new StateCell.NameCount(field), lastSlot);
    }

    private void siftIntoPlace(PreferenceFacet.Weight vote, long free, long size) {
        move(vote, slotFor(vote, free, size));
    }
}
