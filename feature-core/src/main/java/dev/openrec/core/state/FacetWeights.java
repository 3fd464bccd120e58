package dev.openrec.core.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.EventField;
import dev.openrec.core.feature.Facet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The weight of each name in one field of the events. A name is stored only while its weight is positive. Most entities
 * have few names, which share one cell. The rest form a heap, so that finding the heaviest does not read them all.
 */
record FacetWeights(Cells cells, EventField field) implements CellHeap<Facet.Vote> {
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
        long others = cells.number(new Cell.NameCount(field));
        Cell.Weight before = others == 0 ? null : cells.get(new Cell.WeightOf(field, name));
        if (before != null) {
            changeOther(name, before, change, others - 1);
        } else if (few.length + wanted.length < FEW_BYTES) {
            keepFew(ByteWriter.spliced(few, few.length, few.length, entry(wanted, change)));
        } else {
            cells.setNumber(new Cell.NameCount(field), others + 1);
            settle(new Facet.Vote(name, change), others, others + 1);
        }
    }

    boolean isEmpty() {
        return few().length == 0 && cells.number(new Cell.NameCount(field)) == 0;
    }

    /** Names in no order, among which are the heaviest {@code limit}. */
    List<Facet.Vote> includingHeaviest(int limit) {
        List<Facet.Vote> weights = new ArrayList<>();
        for (ByteReader in = new ByteReader(few()); in.hasMore(); ) {
            weights.add(new Facet.Vote(in.text(), weightIn(in)));
        }
        weights.addAll(first(limit, cells.number(new Cell.NameCount(field))));
        return weights;
    }

    @Override
    public Comparator<Facet.Vote> order() {
        return Facet.Vote.HEAVIEST_FIRST;
    }

    @Override
    public Facet.Vote valueAt(long slot) {
        String name = requireNonNull(cells.get(new Cell.NameAt(field, slot)));
        return new Facet.Vote(
                name, requireNonNull(cells.get(new Cell.WeightOf(field, name))).sum());
    }

    @Override
    public void move(Facet.Vote vote, long slot) {
        cells.put(new Cell.NameAt(field, slot), vote.name());
        cells.put(new Cell.WeightOf(field, vote.name()), new Cell.Weight(slot, vote.weight()));
    }

    private byte[] few() {
        return requireNonNullElse(cells.get(new Cell.FewWeights(field)), new byte[0]);
    }

    private void keepFew(byte[] few) {
        if (few.length == 0) {
            cells.remove(new Cell.FewWeights(field));
        } else {
            cells.put(new Cell.FewWeights(field), few);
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

    private void changeOther(String name, Cell.Weight before, BigDecimal change, long lastSlot) {
        Cell.WeightOf cell = new Cell.WeightOf(field, name);
        BigDecimal sum = before.sum().add(change);
        if (sum.signum() != 0) {
            settle(new Facet.Vote(name, sum), before.slot(), lastSlot + 1);
            return;
        }
        if (before.slot() != lastSlot) {
            settle(valueAt(lastSlot), before.slot(), lastSlot);
        }
        cells.remove(cell);
        cells.remove(new Cell.NameAt(field, lastSlot));
        cells.setNumber(new Cell.NameCount(field), lastSlot);
    }

    private void settle(Facet.Vote vote, long free, long size) {
        move(vote, slotFor(vote, free, size));
    }
}
